"""The delegate flags, which benchmark_model and inference_diff share, and the target they mean."""

from dataclasses import replace

from litegauge.compat import log
from litegauge.compat.flags import INT_MAX, Flag, Flags, Value
from litegauge.errors import UsageError
from litegauge.files import check_writable
from litegauge.options.table import DEFAULT_TIMEOUT
from litegauge.session.config import MAX_THREADS, RuntimeConfig

# TFLITE_XNNPACK_DELEGATE_FLAG_QS8 and _QU8 are on by default, and _FORCE_FP16 joins them.
_XNNPACK_QUANTIZED, _XNNPACK_FORCE_FP16 = 0x3, 0x4
_MAX_TIMEOUT = 86_400.0


def _absent(switch: str, label: str, why: str, **tuning: Value) -> list[Flag]:
    """A delegate that the LiteRT wheel lacks, and the flags that only tune it."""
    needs = f"it only tunes --{switch}"
    inert = [Flag(name, default, name, "inert", needs) for name, default in tuning.items()]
    return [Flag(switch, False, label, "unavailable", why), *inert]


_NO_PARTITIONS = "the delegates that read it are not in the LiteRT wheel"
FLAGS = (
    Flag("help", False, note="print this text"),
    Flag("num_threads", -1, "Num threads", note="-1 and 0 mean 1"),
    Flag("use_xnnpack", False, "Use xnnpack", note="unset, XNNPACK applies too; false removes it"),
    Flag("xnnpack_force_fp16", False, "XNNPACK force fp16", "different", "compute in float16"),
    Flag("xnnpack_weight_cache_file_path", "", "XNNPACK weight cache", "different", "a cache file"),
    Flag("xnnpack_runtime_flags", 0, "", "unavailable", "the LiteRT wheel cannot set them"),
    Flag("external_delegate_path", "", "External delegate path", "different", "a library"),
    Flag("external_delegate_options", "", "External delegate options", "different", "k:v;k:v"),
    Flag("stable_delegate_settings_file", "", "", "unavailable", "the wheel has no such loader"),
    *_absent(
        "use_ynnpack",
        "Use ynnpack",
        "the LiteRT wheel is built without YNNPACK",
        ynnpack_static_shape=False,
        ynnpack_fast_math=False,
        ynnpack_consistent_arithmetic=False,
        ynnpack_no_excess_precision=False,
    ),
    *_absent(
        "use_gpu",
        "Use gpu",
        "the wheel has another GPU path; use 'litegauge bench --accelerator gpu'",
        gpu_precision_loss_allowed=True,
        gpu_experimental_enable_quant=True,
        gpu_inference_for_sustained_speed=False,
        gpu_backend="",
        gpu_wait_type="",
        gpu_invoke_loop_times=1,
    ),
    *_absent(
        "use_nnapi",
        "Use NNAPI",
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
    *_absent(
        "use_hexagon",
        "Use Hexagon",
        "the LiteRT wheel has no Hexagon delegate",
        hexagon_lib_path="/data/local/tmp",
        hexagon_profiling=False,
    ),
    *_absent(
        "use_coreml", "Use CoreML", "the LiteRT wheel has no Core ML delegate", coreml_version=0
    ),
    Flag("max_delegated_partitions", 0, "", "unavailable", _NO_PARTITIONS),
    Flag("min_nodes_per_partition", 0, "", "unavailable", _NO_PARTITIONS),
    Flag("first_delegate_node_index", 0, "", "unavailable", _NO_PARTITIONS),
    Flag("last_delegate_node_index", INT_MAX, "", "unavailable", _NO_PARTITIONS),
    Flag("delegate_serialize_dir", "", "", "unavailable", _NO_PARTITIONS),
    Flag("delegate_serialize_token", "", "", "unavailable", _NO_PARTITIONS),
)


def config_of(flags: Flags, seconds: float = 0.0) -> RuntimeConfig:
    """What the flags run on. One invoke may take `seconds`, or the default limit if it is more."""
    threads, library = flags["num_threads"], flags["external_delegate_path"]
    if not -1 <= threads <= MAX_THREADS:
        raise UsageError(f"the thread count must be from -1 to {MAX_THREADS:,}, not {threads}")
    order = list(flags.given)
    is_both = library and flags["use_xnnpack"]
    if is_both and order.index("use_xnnpack") < order.index("external_delegate_path"):
        raise UsageError(
            "XNNPACK cannot be applied before an external delegate",
            "Put --external_delegate_path first, or leave out --use_xnnpack.",
        )
    if flags["external_delegate_options"] and not library:
        log.warn("--external_delegate_options has no effect without --external_delegate_path")
    config = RuntimeConfig(
        backend="builtin" if flags.given.get("use_xnnpack") is False else "xnnpack",
        threads=max(threads, 1),
        delegate=library or None,
        delegate_option=_options(flags["external_delegate_options"]) if library else {},
        timeout=min(max(DEFAULT_TIMEOUT, seconds), _MAX_TIMEOUT),
    )
    return _with_xnnpack_options(config, flags)


def _options(text: str) -> dict[str, str]:
    pairs = [pair.partition(":") for pair in text.split(";") if pair]
    for key, colon, _ in pairs:
        if not (key and colon):
            message = f"'{key}' in --external_delegate_options is not a key and a value"
            raise UsageError(message, "Write them like key:value;key:value.")
    return {key: value for key, _, value in pairs}


def _with_xnnpack_options(config: RuntimeConfig, flags: Flags) -> RuntimeConfig:
    """The wheel takes XNNPACK's options only through CompiledModel."""
    names = [n for n in ("xnnpack_force_fp16", "xnnpack_weight_cache_file_path") if flags[n]]
    if not names:
        return config
    if not flags["use_xnnpack"]:
        for name in names:
            log.warn(f"--{name} has no effect without --use_xnnpack=true")
        return config
    if config.delegate:
        raise UsageError(f"--{names[0]} cannot go with --external_delegate_path")
    forced = _XNNPACK_QUANTIZED | _XNNPACK_FORCE_FP16 if flags["xnnpack_force_fp16"] else None
    cache = flags["xnnpack_weight_cache_file_path"]
    if cache:
        check_writable(cache, *(flags[n] for n in ("graph", "model_file") if n in flags.known))
    tuning = {"xnnpack_flags": forced, "xnnpack_weight_cache_path": cache}
    return replace(config, backend="compiled", tuning=tuning)
