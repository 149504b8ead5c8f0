"""inference_diff: the mean error and the latency of a test config against the default one."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from litegauge.compat import delegates, log
from litegauge.compat.flags import Flag, Flags, parse_or_print_usage
from litegauge.compat.kernel_test.input_generator import VALUE_RANGES
from litegauge.compat.protos import write_proto
from litegauge.compat.random_numbers import Gaussian
from litegauge.errors import LitegaugeError, RunError, UsageError
from litegauge.model.dtypes import Array
from litegauge.model.entry import Port
from litegauge.model.file import Model
from litegauge.numerics.distance import distance
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import open_session
from litegauge.session.protocol import LoadedModel
from litegauge.session.python_worker.client import WorkerSession
from litegauge.tensors.case_sources import MAX_CASES
from litegauge.tensors.feed import Feed
from litegauge.timing.bench.listeners import ListenerGroup, RunType
from litegauge.timing.bench.loop import Phase, run_phase
from litegauge.timing.stats import UpstreamStat
from litegauge.units import dims

OWN_FLAGS = (
    Flag("model_file", "", "the model (required)"),
    Flag("num_runs", 50, "rounds, each with fresh inputs", status="different"),
    Flag("num_interpreter_threads", 1, "threads of the test side", status="different"),
    Flag("delegate", "", "xnnpack, or empty", status="different"),
    Flag("output_file_path", "", "takes the figures as an EvaluationStageMetrics"),
)
FLAGS = (*OWN_FLAGS, *delegates.FLAGS)

_BASE_CONFIG = RuntimeConfig()  # XNNPACK on one thread, which upstream calls the reference.
_RUNS_OF_A_CASE = Phase(RunType.REGULAR, min_runs=3)
_VALUE_RANGES = VALUE_RANGES | {"float16": VALUE_RANGES["float32"]}


class _OutputError(NamedTuple):
    """Statistics over the cases of one output's mean error: upstream's AccuracyMetrics."""

    max_value: float
    min_value: float
    avg_value: float
    std_deviation: float


class _Evaluation(NamedTuple):
    """What inference_diff reports."""

    cases: int
    base_latency: UpstreamStat
    test_latency: UpstreamStat
    output_errors: list[_OutputError]


def main(arguments: Sequence[str]) -> int:
    """Run inference_diff, and return its exit code."""
    try:
        flags = parse_or_print_usage("inference_diff", Flags(FLAGS), arguments)
        if flags is not None:
            _run(_with_delegate_flags(flags))
            return 0
    except LitegaugeError as error:
        log.failure(error)
    log.error("Could not run the task evaluation!")
    return 1


def _run(flags: Flags) -> None:
    flags.check_available()
    test_config = delegates.config_of(flags)
    model_path = flags["model_file"]
    output_path = flags["output_file_path"]
    cases = flags["num_runs"]
    if not model_path:
        raise UsageError("there is no model to run", "Give --model_file=FILE.")
    if not 1 <= cases <= MAX_CASES:
        raise UsageError(f"--num_runs must be from 1 to {MAX_CASES:,}, not {cases:,}")
    delegates.check_destinations(flags, [output_path], [model_path])

    feed = Feed(Model(model_path), cases=cases, distribution="gaussian")
    log.placeholder_shapes(feed.entry, "For another, use 'litegauge diff'.")
    if test_config == _BASE_CONFIG:
        log.warn(
            "Both sides run XNNPACK on one thread. Add --use_xnnpack=false to compare kernels."
        )
    evaluation = _evaluate(flags, feed, test_config)
    _print(evaluation)
    if output_path:
        _write(output_path, evaluation)


def _with_delegate_flags(flags: Flags) -> Flags:
    """Express --delegate and --num_interpreter_threads in the flags that benchmark_model shares."""
    delegate = flags["delegate"].lower()
    if delegate not in ("", "none", "xnnpack"):
        raise UsageError(f"--delegate={delegate} is not available in litegauge", "Use xnnpack.")
    if delegate == "xnnpack":
        flags = flags.changed(use_xnnpack=True)
    if "num_threads" not in flags.given:
        flags = flags.changed(num_threads=flags["num_interpreter_threads"])
    return flags


def _evaluate(flags: Flags, feed: Feed, test_config: RuntimeConfig) -> _Evaluation:
    """Run every case on both configs."""
    ports = feed.entry.outputs
    base_ns: list[int] = []
    test_ns: list[int] = []
    errors = np.zeros((len(ports), feed.count))  # A row for each output, a column for each case.
    with (
        open_session(_BASE_CONFIG) as base_session,
        WorkerSession(test_config, log.relay) as test_session,
    ):
        base = base_session.load(feed.entry, feed.shapes)
        test = test_session.load(feed.entry, feed.shapes)
        delegates.print_created(flags)
        for number, case in enumerate(_cases(feed)):
            base_ns += _time_case(base, case)
            test_ns += _time_case(test, case)
            outputs = zip(ports, base.outputs(), test.outputs(), strict=True)
            for port, base_values, test_values in outputs:
                errors[port.position, number] = _mean_error(port, base_values, test_values)
    return _Evaluation(
        cases=feed.count,
        base_latency=UpstreamStat.of(base_ns),
        test_latency=UpstreamStat.of(test_ns),
        output_errors=[_summarize(row) for row in errors],
    )


def _cases(feed: Feed) -> Iterator[list[Array]]:
    """Yield the feed's cases, with upstream's values for the types that activations have.

    Other types may be indices, so they keep the feed's values, which the ops accept.
    """
    generators = {type_name: Gaussian() for type_name in _VALUE_RANGES}
    for case in feed:
        for port, values in zip(feed.entry.inputs, case, strict=True):
            type_name = port.tensor.type
            if type_name in _VALUE_RANGES:
                low, high = _VALUE_RANGES[type_name]
                drawn = generators[type_name].between(values.size, low, high)
                case[port.position] = drawn.astype(type_name).reshape(values.shape)
        yield case


def _time_case(loaded: LoadedModel, case: list[Array]) -> list[int]:
    loaded.set_inputs(case)
    samples_ns: list[int] = run_phase(loaded, _RUNS_OF_A_CASE, ListenerGroup()).wall_ns.tolist()
    return samples_ns


def _mean_error(port: Port, base: Array, test: Array) -> float:
    if base.shape != test.shape:
        shapes = f"{dims(base.shape)} on one side and {dims(test.shape)} on the other"
        raise RunError(f"{port} has the shape {shapes}", phase="invoke")
    return float(distance(base, test).sum() / max(base.size, 1))


def _summarize(errors: Array) -> _OutputError:
    with np.errstate(invalid="ignore", over="ignore"):
        return _OutputError(
            max_value=float(errors.max()),
            min_value=float(errors.min()),
            avg_value=float(errors.mean()),
            std_deviation=float(errors.std()),
        )


def _print(evaluation: _Evaluation) -> None:
    log.info(f"Num evaluation runs: {evaluation.cases}")
    log.info(f"Reference run latency: {_latency_text(evaluation.base_latency)}")
    log.info(f"Test run latency: {_latency_text(evaluation.test_latency)}")
    for position, error in enumerate(evaluation.output_errors):
        figures = f"avg_error={error.avg_value:g}, std_dev={error.std_deviation:g}"
        log.info(f"OutputDiff[{position}]: {figures}")


def _latency_text(stat: UpstreamStat) -> str:
    return f"avg={stat.avg:g}(us), std_dev={stat.std_deviation}(us)"


def _write(path: str, evaluation: _Evaluation) -> None:
    metrics = {
        "reference_latency": _latency_message(evaluation.base_latency),
        "test_latency": _latency_message(evaluation.test_latency),
        "output_errors": [error._asdict() for error in evaluation.output_errors],
    }
    fields = {
        "num_runs": evaluation.cases,
        "process_metrics": {"inference_profiler_metrics": metrics},
    }
    write_proto(path, "EvaluationStageMetrics", fields)


def _latency_message(stat: UpstreamStat) -> dict[str, float]:
    return {
        "last_us": stat.newest,
        "max_us": stat.max,
        "min_us": stat.min,
        "sum_us": stat.sum,
        "avg_us": stat.avg,
        "std_deviation_us": stat.std_deviation,
    }
