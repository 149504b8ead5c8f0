"""How much memory a loaded model takes."""

import statistics

from litegauge.results.records import Record
from litegauge.session.protocol import LoadedModel


class Memory(Record, frozen=True):
    """Resident memory of the worker process. Across processes, each figure is the median."""

    baseline_bytes: int  # Python and the runtime, before the model.
    load_bytes: int  # Growth from loading the model and allocating its tensors.
    peak_bytes: int  # The most growth at any time up to the last run, held inputs included.


def memory_of(loaded: LoadedModel) -> Memory | None:
    """The memory of a model that was loaded with `measure_memory`, up to now."""
    resident = loaded.memory()
    if resident is None:
        return None
    baseline, after, peak = resident
    return Memory(baseline, max(0, after - baseline), max(0, peak - baseline))


def typical_memory(readings: list[Memory | None]) -> Memory | None:
    known = [reading for reading in readings if reading]
    figures = ([getattr(each, name) for each in known] for name in Memory.__struct_fields__)
    return Memory(*map(statistics.median_low, figures)) if known else None
