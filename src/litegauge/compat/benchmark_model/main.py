"""benchmark_model: upstream's flags and log lines around one measurement."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from litegauge import files
from litegauge.compat import delegates, log
from litegauge.compat.benchmark_model import op_profile
from litegauge.compat.benchmark_model.delegation_check import check_delegation
from litegauge.compat.benchmark_model.flags import FLAGS
from litegauge.compat.benchmark_model.graph_source import choose_entry, open_graph
from litegauge.compat.benchmark_model.inputs import make_inputs
from litegauge.compat.benchmark_model.measurement import Measurement, phases, take
from litegauge.compat.benchmark_model.output_files import OUTPUT_FLAGS, write_files
from litegauge.compat.benchmark_model.stat_text import phase_text
from litegauge.compat.fixed_feed import given_feed
from litegauge.compat.flags import Flags, read
from litegauge.errors import LitegaugeError, UsageError
from litegauge.model.analysis.defects import find_defects
from litegauge.model.dtypes import Array
from litegauge.model.file import Model
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import open_session
from litegauge.session.protocol import LoadedModel, Session
from litegauge.timing.bench.listeners import Audience
from litegauge.timing.bench.loop import MAX_RUNS, Phase
from litegauge.timing.profile.op_timing import time_operators

_ALWAYS_ECHOED = ("graph", "signature_to_run_for")


def main(arguments: Sequence[str]) -> int:
    return run_tool("benchmark_model", Flags(FLAGS), arguments, lambda f: benchmark(f, prepare(f)))


def run_tool(
    name: str, flags: Flags, arguments: Sequence[str], work: Callable[[Flags], object]
) -> int:
    """Do the work between upstream's first and last lines, and return its exit code."""
    log.info("STARTING!")
    try:
        if read(flags, name, arguments):
            work(flags)
            return 0
    except LitegaugeError as error:
        log.failure(error)
    log.error("Benchmarking failed.")
    return 1


def prepare(flags: Flags) -> Model:
    """Refuse what can be refused before any work, and read the model."""
    flags.check_available()
    model = open_graph(flags["graph"])
    paths = [flags[name] for name in (*OUTPUT_FLAGS, "result_file_path")]
    if flags["enable_op_profiling"]:
        paths.append(op_profile.destination(flags)[1])
    values = (each.replace("::", "\0") for each in flags["input_layer_value_files"].split(","))
    sources = [each.partition(":")[2].replace("\0", ":") for each in values]
    for place, path in enumerate(paths):
        if path:
            files.check_writable(path, flags["graph"], *sources, *filter(None, paths[:place]))
    return model


def initialize(flags: Flags, model: Model) -> None:
    """Only check that the model loads."""
    with open_session(_config(flags)) as session:
        _load(flags, model, session)


def benchmark(flags: Flags, model: Model, audience: Audience | None = None) -> Measurement:
    """Measure, print and write. No time is printed before the worker has ended cleanly."""
    audience = audience or Audience()
    _echo(flags)
    config, plan = _config(flags), phases(flags)
    if flags["enable_op_profiling"] and config.tuning.get("xnnpack_weight_cache_path"):
        # Each slice is another model, and would read or replace the cached weights.
        raise UsageError("--enable_op_profiling cannot go with a weight cache", "Drop one.")
    with open_session(config) as session:
        loaded, inputs = _load(flags, model, session)
        log.info(f"The input model file size (MB): {model.size_bytes / 1e6:g}")
        log.info(f"Initialized session in {loaded.startup_ns // 1000 / 1000:g}ms.")
        loaded.set_inputs(inputs)
        audience.tell("on_benchmark_start", flags)
        log.info(_announcement(plan[0]))
        found = take(
            loaded, inputs, plan, audience, keep_outputs=any(flags[n] for n in OUTPUT_FLAGS)
        )
    _summarize(flags, found, plan[1])
    if flags["enable_op_profiling"]:
        timings = None
        if found.regular_ns.size:
            feed = given_feed(found.entry, inputs)
            seconds = min(flags["min_secs"], flags["max_secs"])
            runs = None if seconds > 0 else min(found.regular_ns.size, 1000)
            timings = time_operators(feed, config, runs, seconds)
            for index, reason in timings.refused.items():
                log.warn(f"Op {index} is not in the profile, as it cannot run alone: {reason}")
        op_profile.report(flags, found, timings)
    write_files(flags, found)
    audience.tell("on_benchmark_end", found)
    return found


def _load(flags: Flags, model: Model, session: Session) -> tuple[LoadedModel, list[Array]]:
    log.info(f"Loaded model {flags['graph']}")
    log.notices(find_defects(model.graph))
    entry = choose_entry(flags, model)
    inputs = make_inputs(flags, entry)
    shapes = [each.shape for each in inputs]
    loaded = session.load(entry, shapes, measure_memory=True)
    check_delegation(flags, loaded, shapes)
    return loaded, inputs


def _echo(flags: Flags) -> None:
    log.info(f"Log parameter values verbosely: [{flags['verbose']:d}]")
    for name, flag in flags.known.items():
        if flag.label and (flags["verbose"] or name in flags.given or name in _ALWAYS_ECHOED):
            form = {"bool": "d", "float": "g"}.get(type(flag.default).__name__, "")
            log.info(f"{flag.label}: [{flags[name]:{form}}]")


def _config(flags: Flags) -> RuntimeConfig:
    config = delegates.config_of(flags, flags["max_secs"])
    if not flags["disable_delegate_clustering"]:
        return config
    if config.backend == "compiled":
        raise UsageError("--disable_delegate_clustering cannot go with XNNPACK's options")
    return replace(config, tuning={"experimental_disable_delegate_clustering": True})


def _announcement(phase: Phase) -> str:
    return (
        f"Running benchmark for at least {phase.min_runs} iterations and at least "
        f"{phase.min_time:g} seconds but terminate if exceeding {phase.max_time:g} seconds."
    )


def _summarize(flags: Flags, found: Measurement, regular: Phase) -> None:
    log.info(phase_text(found.warmup_ns))
    log.plain()
    log.info(_announcement(regular))
    log.info(phase_text(found.regular_ns))
    log.plain()
    if MAX_RUNS in (found.warmup_ns.size, found.regular_ns.size):
        log.warn(f"A phase stopped at the limit of {MAX_RUNS:,} runs")
    warmup = found.warmup
    log.info(
        f"Inference timings in us: Init: {found.startup_us}, First inference: {warmup.first}, "
        f"Warmup (avg): {warmup.avg:g}, Inference (avg): {found.regular.avg:g}"
    )
    if (memory := found.memory) is None:
        return
    log.info(
        "Note: these are figures of the worker process, in which Python and the runtime took "
        f"{memory.baseline_bytes / 2**20:.0f} MB before the model was loaded."
    )
    log.info(
        "Memory footprint delta from the start of the tool (MB): "
        f"init={memory.load_bytes / 2**20:g} overall={memory.peak_bytes / 2**20:g}"
    )
    if not flags["report_peak_memory_footprint"]:
        return
    log.info(f"Overall peak memory footprint (MB) via periodic monitoring: {found.peak_mib:g}")
    if "RssAnon" in (kib := found.status_kib):
        # The misspellings are upstream's, and parsers match them.
        log.info("Memory status at the end of exeution:")
        log.info(f"- VmRSS              : {kib['VmRSS'] // 1024} MB")
        log.info(f"+ RssAnnon           : {kib['RssAnon'] // 1024} MB")
        log.info(f"+ RssFile + RssShmem : {(kib['VmRSS'] - kib['RssAnon']) // 1024} MB")
