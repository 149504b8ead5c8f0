"""benchmark_model's own flags, and the labels under which it echoes their values."""

from typing import Literal, NamedTuple

from litegauge.compat import delegates
from litegauge.compat.flags import Flag

_NO_OPTION = "the LiteRT wheel cannot set this interpreter option"
_NO_BUFFER = "ops are timed as slices, with no event buffer"
_NO_DUMP = "the LiteRT wheel cannot dump an interpreter; see 'litegauge inspect'"

FLAGS = (
    Flag("num_runs", 50, "the least number of regular runs"),
    Flag("min_secs", 1.0, "the least time of regular runs"),
    Flag("max_secs", 150.0, "the limit of each phase", status="different"),
    Flag("run_delay", -1.0, "seconds slept after each run"),
    Flag("run_frequency", -1.0, "runs a second"),
    Flag("use_caching", False, _NO_OPTION, status="unavailable"),
    Flag("benchmark_name", "", "only echoed"),
    Flag("output_prefix", "", "only echoed"),
    Flag("warmup_runs", 1, "the least number of warmup runs"),
    Flag("warmup_min_secs", 0.5, "its least time"),
    Flag("verbose", False, "also echo the flags that are not set"),
    Flag("dry_run", False, "load the model, but never invoke"),
    Flag(
        "report_peak_memory_footprint",
        False,
        "print the worker process's peak memory",
        status="different",
    ),
    Flag(
        "memory_footprint_check_interval_ms",
        50,
        "the peak is the system's own high-water mark, so nothing is sampled",
        status="inert",
    ),
    Flag("graph", "", "the model (required)", status="different"),
    Flag("signature_to_run_for", "", "required if there are several"),
    Flag("list_signatures", False, "print the keys, then fail"),
    Flag("input_layer", "", "the names of all inputs: a,b"),
    Flag("input_layer_shape", "", "their shapes: 1,224,224,3:1,20"),
    Flag("input_layer_value_range", "", "bounds: a,0,9:b,-1,1", status="different"),
    Flag("input_layer_value_files", "", "raw bytes: a:path,b:path"),
    Flag("allow_fp16", False, _NO_OPTION, status="unavailable"),
    Flag(
        "require_full_delegation", False, "fail unless an explicit delegate takes the whole model"
    ),
    Flag("enable_op_profiling", False, "time each op", status="different"),
    Flag("op_profiling_output_mode", "stdout", "stdout, csv or proto"),
    Flag("op_profiling_output_file", "", "takes the op profile"),
    Flag("profiling_output_csv_file", "", "takes the op profile as CSV"),
    Flag("max_profiling_buffer_entries", 1024, _NO_BUFFER, status="inert"),
    Flag("allow_dynamic_profiling_buffer_increase", False, _NO_BUFFER, status="inert"),
    Flag("print_preinvoke_state", False, _NO_DUMP, status="inert"),
    Flag("print_postinvoke_state", False, _NO_DUMP, status="inert"),
    Flag("tensor_name_display_length", 25, _NO_DUMP, status="inert"),
    Flag("tensor_type_display_length", 15, _NO_DUMP, status="inert"),
    Flag("alloc_type_display_length", 18, _NO_DUMP, status="inert"),
    Flag("export_model_runtime_info", False, _NO_DUMP, status="unavailable"),
    Flag("model_runtime_info_output_file", "", _NO_DUMP, status="unavailable"),
    Flag("release_dynamic_tensors", False, _NO_OPTION, status="unavailable"),
    Flag("optimize_memory_for_large_tensors", 0, _NO_OPTION, status="unavailable"),
    Flag("enable_builtin_cast_constant_cache", False, _NO_OPTION, status="unavailable"),
    Flag(
        "disable_delegate_clustering", False, "keep the ops' order when a delegate partitions them"
    ),
    Flag("output_filepath", "", "takes the raw outputs"),
    Flag("output_proto_filepath", "", "the outputs as a tensorflow.Example"),
    Flag("result_file_path", "", "the figures as a BenchmarkResult"),
    *delegates.FLAGS,
)


class Label(NamedTuple):
    """A line that echoes a flag's value. A flag that is given is always echoed."""

    flag: str
    text: str
    when_unset: Literal["always", "verbose", "never"] = "verbose"


# The words and the order of upstream's Bazel build for Linux, stray full stops included. That build
# lacks the flags that tune other systems' delegates, so they are echoed only if they are given.
LABELS = (
    Label("verbose", "Log parameter values verbosely", "always"),
    Label("num_runs", "Min num runs"),
    Label("min_secs", "Min runs duration (seconds)"),
    Label("max_secs", "Max runs duration (seconds)"),
    Label("run_delay", "Inter-run delay (seconds)"),
    Label("run_frequency", "Number of prorated runs per second"),
    Label("num_threads", "Num threads"),
    Label("use_caching", "Use caching"),
    Label("benchmark_name", "Benchmark name"),
    Label("output_prefix", "Output prefix"),
    Label("warmup_runs", "Min warmup runs"),
    Label("warmup_min_secs", "Min warmup runs duration (seconds)"),
    Label("dry_run", "Run w/o invoking kernels"),
    Label("report_peak_memory_footprint", "Report the peak memory footprint"),
    Label("memory_footprint_check_interval_ms", "Memory footprint check interval (ms)"),
    Label("graph", "Graph", "always"),
    Label("signature_to_run_for", "Signature to run", "always"),
    Label("list_signatures", "List signatures from the provided model", "never"),
    Label("input_layer", "Input layers"),
    Label("input_layer_shape", "Input shapes"),
    Label("input_layer_value_range", "Input value ranges"),
    Label("input_layer_value_files", "Input value files"),
    Label("allow_fp16", "Allow fp16"),
    Label("require_full_delegation", "Require full delegation"),
    Label("enable_op_profiling", "Enable op profiling"),
    Label("op_profiling_output_mode", "Op profiling output mode."),
    Label("op_profiling_output_file", "Op profiling output file."),
    Label("max_profiling_buffer_entries", "Max initial profiling buffer entries"),
    Label(
        "allow_dynamic_profiling_buffer_increase",
        "Allow dynamic increase on profiling buffer entries",
    ),
    Label("profiling_output_csv_file", "CSV File to export profiling data to"),
    Label("export_model_runtime_info", "Enable Model Runtime Info Export"),
    Label("model_runtime_info_output_file", "Proto File to export model runtime info to"),
    Label("print_preinvoke_state", "Print pre-invoke interpreter state"),
    Label("print_postinvoke_state", "Print post-invoke interpreter state"),
    Label("release_dynamic_tensors", "Release dynamic tensor memory"),
    Label("optimize_memory_for_large_tensors", "Optimize memory usage for large tensors"),
    Label("disable_delegate_clustering", "Disable delegate clustering"),
    Label("enable_builtin_cast_constant_cache", "Constant CAST output cache"),
    Label("output_filepath", "File path to export outputs layer to"),
    Label("output_proto_filepath", "File path to export outputs layer as tf example to"),
    Label("result_file_path", "File path to save the benchmark result in binary proto format"),
    Label("tensor_name_display_length", "Tensor name display length"),
    Label("tensor_type_display_length", "Tensor type display length"),
    Label("alloc_type_display_length", "Tensor allocation type display length"),
    Label("help", "print out all supported flags"),
    Label("num_threads", "#threads used for CPU inference"),
    Label("max_delegated_partitions", "Max number of delegated partitions"),
    Label("min_nodes_per_partition", "Min nodes per partition"),
    Label("first_delegate_node_index", "Index of the first node that could be delegated"),
    Label("last_delegate_node_index", "Index of the last node that could be delegated"),
    Label("gpu_invoke_loop_times", "Number of GPU delegate invoke loop iterations"),
    Label("delegate_serialize_dir", "Directory for delegate serialization"),
    Label("delegate_serialize_token", "Model-specific token/key for delegate serialization."),
    Label("use_coreml", "Use CoreML", "never"),
    Label("coreml_version", "CoreML version", "never"),
    Label("external_delegate_path", "External delegate path"),
    Label("external_delegate_options", "External delegate options"),
    Label("use_gpu", "Use gpu"),
    Label("gpu_precision_loss_allowed", "Allow lower precision in gpu", "never"),
    Label("gpu_experimental_enable_quant", "Enable running quant models in gpu", "never"),
    Label("gpu_inference_for_sustained_speed", "Prefer maximizing the throughput in gpu", "never"),
    Label("gpu_backend", "GPU backend", "never"),
    Label("gpu_wait_type", "GPU delegate wait type", "never"),
    Label("use_hexagon", "Use Hexagon", "never"),
    Label("hexagon_lib_path", "Hexagon lib path", "never"),
    Label("hexagon_profiling", "Hexagon profiling", "never"),
    Label("use_nnapi", "Use NNAPI"),
    Label("use_ynnpack", "Use ynnpack"),
    Label("ynnpack_static_shape", "YNNPACK static shape"),
    Label("ynnpack_fast_math", "YNNPACK fast math"),
    Label("ynnpack_consistent_arithmetic", "YNNPACK consistent arithmetic"),
    Label("ynnpack_no_excess_precision", "YNNPACK no excess precision"),
    Label("use_xnnpack", "Use xnnpack"),
    Label("xnnpack_force_fp16", "xnnpack_force_fp16"),
    Label("xnnpack_weight_cache_file_path", "xnnpack_weight_cache_file_path"),
    Label("xnnpack_runtime_flags", "Extra flags for XNNPACK runtime"),
)
