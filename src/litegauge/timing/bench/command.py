"""bench: how long does one inference take?"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from litegauge.model.collection import listed_models, with_folders_searched
from litegauge.model.file import ModelLike
from litegauge.options.keywords import SweepOptions
from litegauge.options.signature import shared_options
from litegauge.timing.bench.listeners import Listener
from litegauge.timing.bench.params import Params
from litegauge.timing.bench.result import BenchResult
from litegauge.timing.bench.sweep import Sweep

if TYPE_CHECKING:
    from typing_extensions import Unpack


@shared_options(SweepOptions, takes_others=True)
def bench(
    model: ModelLike | Iterable[ModelLike],
    *,
    runs: int | None = None,
    warmup: int | None = None,
    processes: int | None = None,
    min_time: float | str | None = None,
    max_time: float | str | None = None,
    delay: float | str | None = None,
    frequency: float | None = None,
    max_median: float | str | None = None,
    listeners: Iterable[Listener] = (),
    params: Params | None = None,
    **options: "Unpack[SweepOptions]",
) -> BenchResult:
    """Measure a model's latency, startup time and memory.

    Lists of models, backends, thread counts, accelerators, Pythons or hosts give a row for each
    combination. A duration is seconds, or text such as "5ms".

    Args:
        model: A path, "sample:NAME", flatbuffer bytes or a `Model`; or any iterable of them.
            A folder stands for the models below it.
        runs: Make exactly this many timed runs in each process.
        warmup: Make exactly this many runs before the timed ones (default: 20 ms of runs).
        processes: The number of fresh processes to sample. The default is 5, but 1 with `runs`
            or with a listener that follows single runs.
        min_time: Time at least this long, over all processes (default: 0.75).
        max_time: Stop timing after this long, over all processes. The default is 60, or twice
            `min_time` if that is more. With `runs`, there is no limit by default.
        delay: Sleep this long after each run.
        frequency: Start this many runs a second.
        max_median: A row with a higher median is `over_budget`, and the exit code is then 1.
        listeners: `Listener`s to tell of the start, each run and the end, in this order.
        params: Settings by name. A keyword wins over the setting of the same name, and may also
            be one that was declared with `Params.add`.
        **options: The keywords listed below, and the settings that `params` declares.

    Returns:
        A `BenchResult`. With several rows, one that fails goes in its `failures` instead of
        raising, and the others are kept.

    Raises:
        UsageError: An option is bad, or the model of the only row is unusable.
        RunError: The runtime failed, crashed or timed out on the only row.
    """
    keywords = {
        "runs": runs,
        "warmup": warmup,
        "processes": processes,
        "min_time": min_time,
        "max_time": max_time,
        "delay": delay,
        "frequency": frequency,
        "max_median": max_median,
        **options,
    }
    given = {name: value for name, value in keywords.items() if value is not None}
    params = (params or Params()).copy(**given)
    models = list(with_folders_searched(listed_models(model)))
    return Sweep(models, params, listeners).run()
