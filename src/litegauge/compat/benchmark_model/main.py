"""benchmark_model: upstream's flags and log lines around one measurement."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from litegauge.compat import delegates, log
from litegauge.compat.benchmark_model import log_lines
from litegauge.compat.benchmark_model.delegation_check import check_delegation, check_has_delegate
from litegauge.compat.benchmark_model.flags import FLAGS
from litegauge.compat.benchmark_model.graph_source import choose_entry, graph_path, open_graph
from litegauge.compat.benchmark_model.input_layers import value_file_paths
from litegauge.compat.benchmark_model.inputs import make_inputs
from litegauge.compat.benchmark_model.measurement import Measurement, measure, plan_phases
from litegauge.compat.benchmark_model.op_profile import profile_destination, profile_ops
from litegauge.compat.benchmark_model.output_files import output_paths, wants_outputs, write_files
from litegauge.compat.flags import Flags, parse_or_print_usage
from litegauge.errors import LitegaugeError, UsageError
from litegauge.model.analysis.defects import find_defects
from litegauge.model.dtypes import Array
from litegauge.model.file import Model
from litegauge.session.config import RuntimeConfig
from litegauge.session.protocol import LoadedModel, Session
from litegauge.session.python_worker.client import WorkerSession
from litegauge.timing.bench.listeners import Listener, ListenerGroup, RunType


@dataclass(frozen=True)
class Hooks:
    """Callbacks that follow a benchmark, for the C API. They run outside the timing."""

    on_start: Callable[[], None] | None = None  # The model is loaded and its inputs are set.
    # With either of these two, runs go one at a time instead of in batches.
    on_run_start: Callable[[RunType], None] | None = None
    on_run_end: Callable[[], None] | None = None
    on_end: Callable[[Measurement], None] | None = None  # It is not called after a failure.

    def listeners(self) -> ListenerGroup:
        """The two hooks around each run, in the form that the timing loop takes."""
        listener = Listener(
            on_single_run_start=self.on_run_start, on_single_run_end=self.on_run_end
        )
        return ListenerGroup([listener])


_NO_HOOKS = Hooks()


def main(arguments: Sequence[str]) -> int:
    """Run benchmark_model, and return its exit code."""
    return run_tool("benchmark_model", Flags(FLAGS), arguments, _benchmark_once)


def _benchmark_once(flags: Flags) -> None:
    benchmark(flags, prepare(flags))


def run_tool(
    name: str, defaults: Flags, arguments: Sequence[str], work: Callable[[Flags], None]
) -> int:
    """Parse the arguments and call `work`, between upstream's first and last lines.

    Return the tool's exit code.
    """
    log.info("STARTING!")
    try:
        flags = parse_or_print_usage(name, defaults, arguments)
        if flags is not None:
            work(flags)
            return 0
    except LitegaugeError as error:
        log.failure(error)
    log.error("Benchmarking failed.")
    return 1


def prepare(flags: Flags) -> Model:
    """Refuse what can be refused before any work, and read the model."""
    flags.check_available()
    if not flags["graph"]:
        raise UsageError("Please specify the name of your TF Lite input file with --graph")
    destinations = output_paths(flags)
    if flags["enable_op_profiling"]:
        destinations.append(profile_destination(flags).path)
    sources = [graph_path(flags["graph"]), *value_file_paths(flags)]
    delegates.check_destinations(flags, destinations, sources)
    try:
        return open_graph(flags["graph"])
    except LitegaugeError:
        log_lines.print_flags(flags)  # Upstream has echoed them before it opens the model.
        log.error(f"Failed to load model {flags['graph']}")
        raise


def check_loads(flags: Flags, model: Model) -> None:
    """Load the model as `benchmark` would, but run nothing."""
    with WorkerSession(_config(flags), log.relay) as session:
        _load(flags, model, session, print_created=True)


def benchmark(
    flags: Flags, model: Model, hooks: Hooks = _NO_HOOKS, *, print_created: bool = True
) -> Measurement:
    """Measure, print and write. No run's time is printed before the session has ended cleanly.

    Without `print_created`, the line that says that a delegate was created is left out.
    """
    log_lines.print_flags(flags)
    config = _config(flags)
    phases = plan_phases(flags)
    if flags["enable_op_profiling"] and config.tuning.get("xnnpack_weight_cache_path"):
        # Each slice is another model, and would read or replace the cached weights.
        raise UsageError("--enable_op_profiling cannot go with a weight cache", "Drop one.")

    # Only this session is relayed, so that the op profile does not repeat a delegate's lines.
    with WorkerSession(config, log.relay) as session:
        loaded, inputs = _load(flags, model, session, print_created=print_created)
        log_lines.print_load(model.size_bytes, loaded.startup_ns)
        log_lines.print_whole_strings(flags, inputs)
        loaded.set_inputs(inputs)
        if hooks.on_start:
            hooks.on_start()
        log_lines.print_phase_start(phases.warmup)
        measurement = measure(
            loaded, inputs, phases, hooks.listeners(), keep_outputs=wants_outputs(flags)
        )

    log_lines.print_times(measurement, phases.regular)
    log_lines.print_memory(measurement, with_peak=flags["report_peak_memory_footprint"])
    try:
        if flags["enable_op_profiling"]:
            profile_ops(flags, config, inputs, measurement)
    finally:
        write_files(flags, measurement)  # The measurement stands even if the profile fails.
    if hooks.on_end:
        hooks.on_end(measurement)
    return measurement


def _config(flags: Flags) -> RuntimeConfig:
    config = delegates.config_of(flags, timeout=flags["max_secs"])
    if not flags["disable_delegate_clustering"]:
        return config
    if config.tuning:  # Those are XNNPACK's options. They need CompiledModel, which lacks this one.
        raise UsageError("--disable_delegate_clustering cannot go with XNNPACK's options")
    return replace(config, tuning={"experimental_disable_delegate_clustering": True})


def _load(
    flags: Flags, model: Model, session: Session, *, print_created: bool
) -> tuple[LoadedModel, list[Array]]:
    """Make the inputs, and load the model with their shapes."""
    log.info(f"Loaded model {flags['graph']}")
    log.warnings(find_defects(model.graph))
    entry = choose_entry(flags, model)
    inputs = make_inputs(flags, entry)
    shapes = [values.shape for values in inputs]
    check_has_delegate(flags)
    loaded = session.load(entry, shapes, measure_memory=True)
    if print_created:
        delegates.print_created(flags)
    check_delegation(flags, loaded, shapes)
    return loaded, inputs
