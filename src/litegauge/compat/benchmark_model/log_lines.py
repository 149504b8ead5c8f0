"""The lines of benchmark_model's log. Users' scripts parse them, so the words are upstream's."""

from collections.abc import Sequence

from litegauge.compat import log
from litegauge.compat.benchmark_model.flags import LABELS
from litegauge.compat.benchmark_model.input_layers import is_one_string, parse_layers
from litegauge.compat.benchmark_model.measurement import MIB, Measurement, Percentiles
from litegauge.compat.flags import Flags, Value
from litegauge.model.dtypes import Array
from litegauge.timing.bench.loop import MAX_RUNS, Phase
from litegauge.timing.stats import UpstreamStat


def print_flags(flags: Flags) -> None:
    """Echo the flags that are given, and with --verbose most of the others."""
    csv_path = flags["profiling_output_csv_file"]
    if flags["enable_op_profiling"] and csv_path:  # Upstream echoes the flags that it stands for.
        flags = flags.changed(op_profiling_output_mode="csv", op_profiling_output_file=csv_path)
    echoed_unset = ("always", "verbose") if flags["verbose"] else ("always",)
    for label in LABELS:
        if label.flag in flags.given or label.when_unset in echoed_unset:
            log.info(f"{label.text}: [{_value_text(flags[label.flag])}]")


def _value_text(value: Value) -> str:
    """Spell a value as a C++ stream does."""
    if isinstance(value, bool):
        return str(int(value))
    if isinstance(value, float):
        return f"{value:g}"
    return str(value)


def print_load(model_bytes: int, startup_ns: int) -> None:
    """Print the model's size, and how long it took to load."""
    startup_us = startup_ns // 1000
    log.info(f"The input model file size (MB): {model_bytes / 1e6:g}")
    log.info(f"Initialized session in {startup_us / 1000:g}ms.")


def print_whole_strings(flags: Flags, inputs: Sequence[Array]) -> None:
    """Print the size of each value file that was read as one string."""
    # Without --input_layer, there are no layers.
    for layer, values in zip(parse_layers(flags), inputs, strict=False):
        if values.dtype == object and is_one_string(layer.value_file or ""):
            log.info(f"Read {len(values.item())} bytes data from {layer.value_file}.")


def print_phase_start(phase: Phase) -> None:
    """Print the limits of a phase."""
    log.info(
        f"Running benchmark for at least {phase.min_runs} iterations and at least "
        f"{phase.min_time:g} seconds but terminate if exceeding {phase.max_time:g} seconds."
    )


def print_times(measurement: Measurement, regular_phase: Phase) -> None:
    """Print both phases' times. The regular phase's limits stand between them, as upstream's do."""
    log.info(phase_text(measurement.warmup_ns))
    log.plain()
    print_phase_start(regular_phase)
    log.info(phase_text(measurement.regular_ns))
    log.plain()
    if MAX_RUNS in (measurement.warmup_ns.size, measurement.regular_ns.size):
        log.warn(f"A phase stopped at the limit of {MAX_RUNS:,} runs")
    warmup = measurement.warmup
    log.info(
        f"Inference timings in us: Init: {measurement.startup_us}, "
        f"First inference: {warmup.first}, Warmup (avg): {warmup.avg:g}, "
        f"Inference (avg): {measurement.regular.avg:g}"
    )


def print_memory(measurement: Measurement, *, with_peak: bool) -> None:
    """Print the worker's memory, as far as the system tells it."""
    memory = measurement.memory
    if memory is None:
        return
    log.info(
        "Note: these are figures of the worker process, in which Python and the runtime took "
        f"{memory.baseline_bytes / MIB:.0f} MB before the model was loaded."
    )
    log.info(
        "Memory footprint delta from the start of the tool (MB): "
        f"init={memory.load_bytes / MIB:g} overall={memory.peak_bytes / MIB:g}"
    )
    if not with_peak:
        return
    peak_mib = measurement.peak_mib
    log.info(f"Overall peak memory footprint (MB) via periodic monitoring: {peak_mib:g}")
    kib = measurement.resident_kib
    if "RssAnon" in kib:
        # The misspellings are upstream's, and parsers match them.
        log.info("Memory status at the end of exeution:")
        log.info(f"- VmRSS              : {kib['VmRSS'] // 1024} MB")
        log.info(f"+ RssAnnon           : {kib['RssAnon'] // 1024} MB")
        log.info(f"+ RssFile + RssShmem : {(kib['VmRSS'] - kib['RssAnon']) // 1024} MB")


def phase_text(samples_ns: Array) -> str:
    """Describe the runs of a phase: `stat_text`, then the percentiles."""
    p5, median, p95 = Percentiles.of(samples_ns)
    return f"{stat_text(samples_ns)} p5={p5} median={median} p95={p95}"


def stat_text(samples_ns: Array) -> str:
    """Describe a series of times as upstream's Stat class does, in microseconds."""
    stat = UpstreamStat.of(samples_ns)
    if stat.empty:
        return "count=0"
    if stat.count == 1:
        return f"count=1 curr={stat.newest}"
    if stat.all_same:
        return f"count={stat.count} curr={stat.newest}(all same)"
    return (
        f"count={stat.count} first={stat.first} curr={stat.newest} min={stat.min} max={stat.max} "
        f"avg={stat.avg:g} std={stat.std_deviation}"
    )
