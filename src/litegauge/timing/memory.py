"""How much memory a loaded model takes."""

from collections.abc import Sequence
from statistics import median_low

from litegauge.results.records import Record
from litegauge.session.protocol import LoadedModel


class Memory(Record, frozen=True):
    """The resident memory of the process that ran the model. Across processes, it is the median.

    `baseline_bytes` is Python and the runtime, before the model. `load_bytes` is the growth from
    loading the model and allocating its tensors. `peak_bytes` is the most growth at any time up
    to the last run, a copy of the inputs included.
    """

    baseline_bytes: int
    load_bytes: int
    peak_bytes: int


def memory_of(loaded: LoadedModel) -> Memory | None:
    """The memory so far of a model loaded with `measure_memory`, if its session can tell."""
    resident = loaded.memory()
    # Every load takes memory. A reading that did not grow says nothing of how much.
    if resident is None or resident.after_load <= resident.before_load:
        return None
    return Memory(
        baseline_bytes=resident.before_load,
        load_bytes=resident.after_load - resident.before_load,
        peak_bytes=resident.peak - resident.before_load,
    )


def median_memory(readings: Sequence[Memory | None]) -> Memory | None:
    """The median of each figure over several processes, or None if none has a reading."""
    known = [reading for reading in readings if reading is not None]
    if not known:
        return None
    return Memory(
        baseline_bytes=median_low(reading.baseline_bytes for reading in known),
        load_bytes=median_low(reading.load_bytes for reading in known),
        peak_bytes=median_low(reading.peak_bytes for reading in known),
    )
