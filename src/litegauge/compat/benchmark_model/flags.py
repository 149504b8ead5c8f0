"""benchmark_model's own flags, in the order in which upstream echoes them."""

from litegauge.compat import delegates
from litegauge.compat.flags import Flag

_NO_OPTION = "the LiteRT wheel cannot set this interpreter option"
_NO_BUFFER = "ops are timed as slices, with no event buffer"
_NO_DUMP = "the LiteRT wheel cannot dump an interpreter; see 'litegauge inspect'"

FLAGS = (
    Flag("num_runs", 50, "Min num runs", note="the least number of regular runs"),
    Flag("min_secs", 1.0, "Min runs duration (seconds)", note="the least time of regular runs"),
    Flag("max_secs", 150.0, "Max runs duration (seconds)", "different", "the limit of each phase"),
    Flag("run_delay", -1.0, "Inter-run delay (seconds)", note="seconds slept after each run"),
    Flag("run_frequency", -1.0, "Number of prorated runs per second", note="runs a second"),
    Flag("use_caching", False, "Use caching", "unavailable", _NO_OPTION),
    Flag("benchmark_name", "", "Benchmark name", note="only echoed"),
    Flag("output_prefix", "", "Output prefix", note="only echoed"),
    Flag("warmup_runs", 1, "Min warmup runs", note="the least number of warmup runs"),
    Flag("warmup_min_secs", 0.5, "Min warmup runs duration (seconds)", note="its least time"),
    Flag("verbose", False, note="also echo the flags that are not set"),
    Flag("dry_run", False, "Run w/o invoking kernels", note="load the model, but never invoke"),
    Flag(
        "report_peak_memory_footprint",
        False,
        "Report the peak memory footprint",
        "different",
        "print the worker process's peak memory",
    ),
    Flag(
        "memory_footprint_check_interval_ms",
        50,
        "Memory footprint check interval (ms)",
        "inert",
        "the peak is the system's own high-water mark, so nothing is sampled",
    ),
    Flag("graph", "", "Graph", "different", "the model (required)"),
    Flag("signature_to_run_for", "", "Signature to run", note="required if there are several"),
    Flag(
        "list_signatures",
        False,
        "List signatures from the provided model",
        note="print the keys, then fail",
    ),
    Flag("input_layer", "", "Input layers", note="the names of all inputs: a,b"),
    Flag("input_layer_shape", "", "Input shapes", note="their shapes: 1,224,224,3:1,20"),
    Flag("input_layer_value_range", "", "Input value ranges", "different", "bounds: a,0,9:b,-1,1"),
    Flag("input_layer_value_files", "", "Input value files", note="raw bytes: a:path,b:path"),
    Flag("allow_fp16", False, "Allow fp16", "unavailable", _NO_OPTION),
    Flag(
        "require_full_delegation",
        False,
        "Require full delegation",
        note="fail unless the explicit delegate takes the whole model",
    ),
    Flag("enable_op_profiling", False, "Enable op profiling", "different", "time each op"),
    Flag(
        "op_profiling_output_mode",
        "stdout",
        "Op profiling output mode",
        note="stdout, csv or proto",
    ),
    Flag("op_profiling_output_file", "", "Op profiling output file", note="takes the op profile"),
    Flag(
        "profiling_output_csv_file",
        "",
        "CSV File to export profiling data to",
        note="takes the op profile as CSV",
    ),
    Flag("max_profiling_buffer_entries", 1024, "", "inert", _NO_BUFFER),
    Flag("allow_dynamic_profiling_buffer_increase", False, "", "inert", _NO_BUFFER),
    Flag("print_preinvoke_state", False, "", "inert", _NO_DUMP),
    Flag("print_postinvoke_state", False, "", "inert", _NO_DUMP),
    Flag("tensor_name_display_length", 25, "", "inert", _NO_DUMP),
    Flag("tensor_type_display_length", 15, "", "inert", _NO_DUMP),
    Flag("alloc_type_display_length", 18, "", "inert", _NO_DUMP),
    Flag("export_model_runtime_info", False, "", "unavailable", _NO_DUMP),
    Flag("model_runtime_info_output_file", "", "", "unavailable", _NO_DUMP),
    Flag("release_dynamic_tensors", False, "", "unavailable", _NO_OPTION),
    Flag("optimize_memory_for_large_tensors", 0, "", "unavailable", _NO_OPTION),
    Flag("enable_builtin_cast_constant_cache", False, "", "unavailable", _NO_OPTION),
    Flag(
        "disable_delegate_clustering",
        False,
        "Disable delegate clustering",
        note="keep the ops' order when a delegate partitions them",
    ),
    Flag(
        "output_filepath", "", "File path to export outputs layer to", note="takes the raw outputs"
    ),
    Flag(
        "output_proto_filepath",
        "",
        "File path to export outputs layer as tf example to",
        note="the outputs as a tensorflow.Example",
    ),
    Flag("result_file_path", "", "Result file path", note="the figures as a BenchmarkResult"),
    *delegates.FLAGS,
)
