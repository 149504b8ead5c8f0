"""benchmark_model's own flags, in the order in which upstream echoes them."""

from litegauge.compat import delegates
from litegauge.compat.flags import Flag

_NO_OPTION = "the LiteRT wheel cannot set this interpreter option"
_NO_BUFFER = "ops are timed as slices, with no event buffer"
_NO_DUMP = "the LiteRT wheel cannot dump an interpreter; see 'litegauge inspect'"

FLAGS = (
    Flag("num_runs", 50, "the least number of regular runs", label="Min num runs"),
    Flag("min_secs", 1.0, "the least time of regular runs", label="Min runs duration (seconds)"),
    Flag(
        "max_secs",
        150.0,
        "the limit of each phase",
        label="Max runs duration (seconds)",
        status="different",
    ),
    Flag("run_delay", -1.0, "seconds slept after each run", label="Inter-run delay (seconds)"),
    Flag("run_frequency", -1.0, "runs a second", label="Number of prorated runs per second"),
    Flag("use_caching", False, _NO_OPTION, label="Use caching", status="unavailable"),
    Flag("benchmark_name", "", "only echoed", label="Benchmark name"),
    Flag("output_prefix", "", "only echoed", label="Output prefix"),
    Flag("warmup_runs", 1, "the least number of warmup runs", label="Min warmup runs"),
    Flag("warmup_min_secs", 0.5, "its least time", label="Min warmup runs duration (seconds)"),
    Flag("verbose", False, "also echo the flags that are not set"),
    Flag("dry_run", False, "load the model, but never invoke", label="Run w/o invoking kernels"),
    Flag(
        "report_peak_memory_footprint",
        False,
        "print the worker process's peak memory",
        label="Report the peak memory footprint",
        status="different",
    ),
    Flag(
        "memory_footprint_check_interval_ms",
        50,
        "the peak is the system's own high-water mark, so nothing is sampled",
        label="Memory footprint check interval (ms)",
        status="inert",
    ),
    Flag("graph", "", "the model (required)", label="Graph", status="different"),
    Flag("signature_to_run_for", "", "required if there are several", label="Signature to run"),
    Flag(
        "list_signatures",
        False,
        "print the keys, then fail",
        label="List signatures from the provided model",
    ),
    Flag("input_layer", "", "the names of all inputs: a,b", label="Input layers"),
    Flag("input_layer_shape", "", "their shapes: 1,224,224,3:1,20", label="Input shapes"),
    Flag(
        "input_layer_value_range",
        "",
        "bounds: a,0,9:b,-1,1",
        label="Input value ranges",
        status="different",
    ),
    Flag("input_layer_value_files", "", "raw bytes: a:path,b:path", label="Input value files"),
    Flag("allow_fp16", False, _NO_OPTION, label="Allow fp16", status="unavailable"),
    Flag(
        "require_full_delegation",
        False,
        "fail unless the explicit delegate takes the whole model",
        label="Require full delegation",
    ),
    Flag(
        "enable_op_profiling",
        False,
        "time each op",
        label="Enable op profiling",
        status="different",
    ),
    Flag(
        "op_profiling_output_mode",
        "stdout",
        "stdout, csv or proto",
        label="Op profiling output mode",
    ),
    Flag("op_profiling_output_file", "", "takes the op profile", label="Op profiling output file"),
    Flag(
        "profiling_output_csv_file",
        "",
        "takes the op profile as CSV",
        label="CSV File to export profiling data to",
    ),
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
        "disable_delegate_clustering",
        False,
        "keep the ops' order when a delegate partitions them",
        label="Disable delegate clustering",
    ),
    Flag(
        "output_filepath", "", "takes the raw outputs", label="File path to export outputs layer to"
    ),
    Flag(
        "output_proto_filepath",
        "",
        "the outputs as a tensorflow.Example",
        label="File path to export outputs layer as tf example to",
    ),
    Flag("result_file_path", "", "the figures as a BenchmarkResult", label="Result file path"),
    *delegates.FLAGS,
)
