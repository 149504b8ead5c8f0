"""inference_diff: the mean error and the latency of a test setting against the default one."""

from collections.abc import Iterator, Sequence

import numpy as np

from litegauge import files
from litegauge.compat import delegates, log
from litegauge.compat.benchmark_model.output_files import write_proto
from litegauge.compat.flags import Flag, Flags, read
from litegauge.compat.kernel_test.input_generator import RANGES
from litegauge.compat.random_numbers import Gaussian
from litegauge.errors import LitegaugeError, RunError, UsageError
from litegauge.model.dtypes import Array
from litegauge.model.file import Model
from litegauge.numerics.distance import distance
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import open_session
from litegauge.tensors.feed import MAX_CASES, Feed
from litegauge.timing.bench.listeners import Audience, RunType
from litegauge.timing.bench.loop import Phase, run_phase
from litegauge.timing.stats import UpstreamStat
from litegauge.units import dims

OWN_FLAGS = (
    Flag("model_file", "", note="the model (required)"),
    Flag("num_runs", 50, status="different", note="rounds, each with fresh inputs"),
    Flag("num_interpreter_threads", 1, note="threads of the test side"),
    Flag("delegate", "", status="different", note="xnnpack, or empty"),
    Flag("output_file_path", "", note="takes the figures as an EvaluationStageMetrics"),
)
FLAGS = (*OWN_FLAGS, *delegates.FLAGS)
_ROUND = Phase(RunType.REGULAR, 3)
_RANGES = RANGES | {"float16": RANGES["float32"]}


def main(arguments: Sequence[str]) -> int:
    flags = Flags(FLAGS)
    try:
        if read(flags, "inference_diff", arguments):
            _evaluate(flags)
            return 0
    except LitegaugeError as error:
        log.failure(error)
    return 1


def _evaluate(flags: Flags) -> None:
    rounds, path, test = flags["num_runs"], flags["output_file_path"], _test_target(flags)
    if not flags["model_file"]:
        raise UsageError("there is no model to run", "Give --model_file=FILE.")
    if not 1 <= rounds <= MAX_CASES:
        raise UsageError(f"--num_runs must be from 1 to {MAX_CASES:,}, not {rounds:,}")
    if path:
        files.check_writable(path, flags["model_file"])
    feed = Feed(Model(flags["model_file"]), cases=rounds, distribution="gaussian")
    if test == RuntimeConfig():
        log.warn(
            "Both sides run XNNPACK on one thread. Add --use_xnnpack=false to compare kernels."
        )
    latencies, errors = _rounds(feed, test)
    log.info(f"Num evaluation runs: {rounds}")
    for side, stat in zip(("Reference", "Test"), latencies, strict=True):
        log.info(f"{side} run latency: avg={stat.avg:g}(us), std_dev={stat.std_deviation}(us)")
    with np.errstate(invalid="ignore", over="ignore"):
        figures = [[float(f(each)) for f in (np.max, np.min, np.mean, np.std)] for each in errors]
    for position, (_, _, mean, deviation) in enumerate(figures):
        log.info(f"OutputDiff[{position}]: avg_error={mean:g}, std_dev={deviation:g}")
    if path:
        fields = ("max_value", "min_value", "avg_value", "std_deviation")
        metrics = {
            "reference_latency": _latency(latencies[0]),
            "test_latency": _latency(latencies[1]),
            "output_errors": [dict(zip(fields, each, strict=True)) for each in figures],
        }
        process = {"inference_profiler_metrics": metrics}
        write_proto(path, "EvaluationStageMetrics", num_runs=rounds, process_metrics=process)


def _test_target(flags: Flags) -> RuntimeConfig:
    flags.check_available()
    if (delegate := flags["delegate"].lower()) == "xnnpack":
        flags = flags.changed(use_xnnpack=True)
    elif delegate not in ("", "none"):
        raise UsageError(f"--delegate={delegate} is not available in litegauge", "Use xnnpack.")
    if "num_threads" not in flags.given:
        flags = flags.changed(num_threads=flags["num_interpreter_threads"])
    return delegates.config_of(flags)


def _cases(feed: Feed) -> Iterator[list[Array]]:
    """Upstream's values for activations; for integers that may be indices, valid ones."""
    engines = {kind: Gaussian() for kind in _RANGES}
    for case in feed:
        for port, values in zip(feed.entry.inputs, case, strict=True):
            if (kind := port.tensor.type) in _RANGES:
                drawn = engines[kind].between(values.size, *_RANGES[kind])
                case[port.position] = drawn.astype(kind).reshape(values.shape)
        yield case


def _rounds(feed: Feed, test: RuntimeConfig) -> tuple[list[UpstreamStat], Array]:
    """Each side's latency, and for each output its mean error in each round."""
    samples: tuple[list[int], list[int]] = [], []
    errors = np.zeros((len(feed.entry.outputs), feed.count))
    with open_session(RuntimeConfig()) as first, open_session(test) as second:
        sides = [session.load(feed.entry, feed.shapes) for session in (first, second)]
        for number, case in enumerate(_cases(feed)):
            for loaded, kept in zip(sides, samples, strict=True):
                loaded.set_inputs(case)
                kept += run_phase(loaded, _ROUND, Audience()).tolist()
            outputs = (loaded.outputs() for loaded in sides)
            for port, base, other in zip(feed.entry.outputs, *outputs, strict=True):
                if base.shape != other.shape:
                    shapes = f"{dims(base.shape)} on one side and {dims(other.shape)} on the other"
                    raise RunError(f"{port} has the shape {shapes}")
                errors[port.position, number] = distance(base, other).sum() / max(base.size, 1)
    return [UpstreamStat.of(each) for each in samples], errors


def _latency(stat: UpstreamStat) -> dict[str, float]:
    return {
        "last_us": stat.newest,
        "max_us": stat.max,
        "min_us": stat.min,
        "sum_us": stat.sum,
        "avg_us": stat.avg,
        "std_deviation_us": stat.std_deviation,
    }
