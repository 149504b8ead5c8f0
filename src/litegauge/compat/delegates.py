"""The thread and delegate flags of benchmark_model and inference_diff, and the config they mean."""

from collections.abc import Sequence
from dataclasses import replace

from litegauge import files
from litegauge.backends import BUILTIN, COMPILED, XNNPACK
from litegauge.compat import log
from litegauge.compat.flags import INT32_MAX, Flag, Flags, Value
from litegauge.errors import UsageError
from litegauge.options.table import DEFAULT_TIMEOUT
from litegauge.session.config import MAX_THREADS, RuntimeConfig

EXTERNAL_NAME = "EXTERNAL"
XNNPACK_NAME = "XNNPACK"

# Bits of TFLITE_XNNPACK_DELEGATE_FLAG_*. QS8 and QU8 are on by default, and FORCE_FP16 joins them.
_XNNPACK_QS8_AND_QU8 = 0x3
_XNNPACK_FORCE_FP16 = 0x4
_XNNPACK_OPTIONS = ("xnnpack_force_fp16", "xnnpack_weight_cache_file_path")
_MAX_TIMEOUT = 86_400.0  # A day, in seconds.
_NO_PARTITIONS = "the delegates that read it are not in the LiteRT wheel"


def _missing_delegate(switch: str, why: str, **tuning: Value) -> list[Flag]:
    """The switch of a delegate that the LiteRT package lacks, and the flags that only tune it."""
    flags = [Flag(switch, False, why, status="unavailable")]
    for name, default in tuning.items():
        flags.append(Flag(name, default, f"it only tunes --{switch}", status="inert"))
    return flags


FLAGS = (
    Flag("help", False, "print this text"),
    Flag("num_threads", -1, "-1 and 0 mean 1"),
    Flag("use_xnnpack", False, "unset, XNNPACK applies too; false removes it"),
    Flag("xnnpack_force_fp16", False, "compute in float16", status="different"),
    Flag("xnnpack_weight_cache_file_path", "", "a cache file", status="different"),
    Flag("xnnpack_runtime_flags", 0, "the LiteRT wheel cannot set them", status="unavailable"),
    Flag("external_delegate_path", "", "a library", status="different"),
    Flag("external_delegate_options", "", "k:v;k:v", status="different"),
    Flag("stable_delegate_settings_file", "", "the wheel has no such loader", status="unavailable"),
    *_missing_delegate(
        "use_ynnpack",
        "the LiteRT wheel is built without YNNPACK",
        ynnpack_static_shape=False,
        ynnpack_fast_math=False,
        ynnpack_consistent_arithmetic=False,
        ynnpack_no_excess_precision=False,
    ),
    *_missing_delegate(
        "use_gpu",
        "the wheel has another GPU path; use 'litegauge bench --accelerator gpu'",
        gpu_precision_loss_allowed=True,
        gpu_experimental_enable_quant=True,
        gpu_inference_for_sustained_speed=False,
        gpu_backend="",
        gpu_wait_type="",
        gpu_invoke_loop_times=1,
    ),
    *_missing_delegate(
        "use_nnapi",
        "NNAPI exists only on Android",
        nnapi_execution_preference="",
        nnapi_execution_priority="",
        nnapi_accelerator_name="",
        disable_nnapi_cpu=True,
        nnapi_allow_fp16=False,
        nnapi_allow_dynamic_dimensions=False,
        nnapi_use_burst_mode=False,
        nnapi_support_library_path="",
    ),
    *_missing_delegate(
        "use_hexagon",
        "the LiteRT wheel has no Hexagon delegate",
        hexagon_lib_path="/data/local/tmp",
        hexagon_profiling=False,
    ),
    *_missing_delegate("use_coreml", "the LiteRT wheel has no Core ML delegate", coreml_version=0),
    Flag("max_delegated_partitions", 0, _NO_PARTITIONS, status="unavailable"),
    Flag("min_nodes_per_partition", 0, _NO_PARTITIONS, status="unavailable"),
    Flag("first_delegate_node_index", 0, _NO_PARTITIONS, status="unavailable"),
    Flag("last_delegate_node_index", INT32_MAX, _NO_PARTITIONS, status="unavailable"),
    Flag("delegate_serialize_dir", "", _NO_PARTITIONS, status="unavailable"),
    Flag("delegate_serialize_token", "", _NO_PARTITIONS, status="unavailable"),
)


def config_of(flags: Flags, timeout: float = 0.0) -> RuntimeConfig:
    """Make the config that the flags describe.

    One load or invoke may take `timeout` seconds, but never less than the default limit, or more
    than a day.
    """
    threads = flags["num_threads"]
    if not -1 <= threads <= MAX_THREADS:
        raise UsageError(f"the thread count must be from -1 to {MAX_THREADS:,}, not {threads}")
    _check_delegate_order(flags)
    # Like upstream, LiteRT applies XNNPACK unless it is told not to.
    is_xnnpack_off = flags.given.get("use_xnnpack") is False
    config = RuntimeConfig(
        backend=BUILTIN.name if is_xnnpack_off else XNNPACK.name,
        threads=max(threads, 1),
        delegate=flags["external_delegate_path"] or None,
        delegate_option=_external_delegate_options(flags),
        timeout=min(max(DEFAULT_TIMEOUT, timeout), _MAX_TIMEOUT),
    )
    return _with_xnnpack_options(config, flags)


def explicit_names(flags: Flags) -> list[str]:
    """Upstream's names of the delegates that the flags ask for, in the order that they apply in.

    The XNNPACK that applies by default is not among them.
    """
    names = []
    if flags["external_delegate_path"]:
        names.append(EXTERNAL_NAME)
    if flags["use_xnnpack"]:
        names.append(XNNPACK_NAME)
    return names


def print_created(flags: Flags) -> None:
    """Print that a delegate was created. Upstream does so only for the first in its process."""
    names = explicit_names(flags)
    if names:
        log.info(f"{names[0]} delegate created.")


def check_destinations(flags: Flags, destinations: Sequence[str], sources: Sequence[str]) -> None:
    """Refuse a destination that cannot be written, or that would replace another of the files.

    The delegates' own files count too: the library is a source, and the cache a destination.
    Empty paths are skipped.
    """
    in_use = [path for path in (*sources, flags["external_delegate_path"]) if path]
    cache = flags["xnnpack_weight_cache_file_path"] if flags["use_xnnpack"] else ""
    for path in (cache, *destinations):
        if path:
            files.check_writable(path, *in_use)
            in_use.append(path)


def _check_delegate_order(flags: Flags) -> None:
    """Upstream applies delegates in the order of their flags, but here XNNPACK is always last."""
    if not (flags["external_delegate_path"] and flags["use_xnnpack"]):
        return
    order = list(flags.given)
    if order.index("use_xnnpack") < order.index("external_delegate_path"):
        raise UsageError(
            "XNNPACK cannot be applied before an external delegate",
            "Put --external_delegate_path first, or leave out --use_xnnpack.",
        )


def _external_delegate_options(flags: Flags) -> dict[str, str]:
    text = flags["external_delegate_options"]
    if text and not flags["external_delegate_path"]:
        log.warn("--external_delegate_options has no effect without --external_delegate_path")
        return {}
    options = {}
    for pair in text.split(";"):
        if not pair:
            continue
        key, colon, value = pair.partition(":")
        if not key or not colon:
            raise UsageError(
                f"'{key}' in --external_delegate_options is not a key and a value",
                "Write them like key:value;key:value.",
            )
        options[key] = value
    return options


def _with_xnnpack_options(config: RuntimeConfig, flags: Flags) -> RuntimeConfig:
    """Add XNNPACK's options, which the LiteRT package takes only through CompiledModel."""
    names = [name for name in _XNNPACK_OPTIONS if flags[name]]
    if not names:
        return config
    if not flags["use_xnnpack"]:
        for name in names:
            log.warn(f"--{name} has no effect without --use_xnnpack=true")
        return config
    if config.delegate:
        raise UsageError(f"--{names[0]} cannot go with --external_delegate_path")

    bits = _XNNPACK_QS8_AND_QU8 | _XNNPACK_FORCE_FP16 if flags["xnnpack_force_fp16"] else None
    cache = flags["xnnpack_weight_cache_file_path"]
    tuning = {"xnnpack_flags": bits, "xnnpack_weight_cache_path": cache}
    return replace(config, backend=COMPILED.name, tuning=tuning)
