import numpy as np
from compat.helpers import parsed

from litegauge.compat.benchmark_model.log_lines import phase_text, print_flags, print_whole_strings


def test_stat_text():
    texts = [phase_text(1000 * np.array(us, np.int64)) for us in ([], [5], [5, 5], [9, 1, 4])]
    assert texts == [
        "count=0 p5=0 median=0 p95=0",
        "count=1 curr=5 p5=5 median=5 p95=5",
        "count=2 curr=5(all same) p5=5 median=5 p95=5",
        "count=3 first=9 curr=4 min=1 max=9 avg=4.66667 std=3 p5=1 median=4 p95=9",
    ]


def echoed(capfd, *arguments):
    print_flags(parsed(*arguments)[0])
    return [line.removeprefix("INFO: ") for line in capfd.readouterr().out.splitlines()]


def test_given_flags_are_echoed_in_upstreams_words_and_order(capfd):
    xnnpack = ("--xnnpack_weight_cache_file_path=w", "--xnnpack_force_fp16=1", "--use_xnnpack=0")
    profile = ("--profiling_output_csv_file=p", "--enable_op_profiling=true")
    others = ("--result_file_path=r", "--external_delegate_path=d", "--num_threads=2", "--help=0")
    assert echoed(capfd, *xnnpack, *profile, *others, "--warmup_runs=3") == [
        "Log parameter values verbosely: [0]",
        "Num threads: [2]",
        "Min warmup runs: [3]",
        "Graph: []",
        "Signature to run: []",
        "Enable op profiling: [1]",
        "Op profiling output mode.: [csv]",
        "Op profiling output file.: [p]",
        "CSV File to export profiling data to: [p]",
        "File path to save the benchmark result in binary proto format: [r]",
        "print out all supported flags: [0]",
        "#threads used for CPU inference: [2]",
        "External delegate path: [d]",
        "Use xnnpack: [0]",
        "xnnpack_force_fp16: [1]",
        "xnnpack_weight_cache_file_path: [w]",
    ]


def test_verbose_echoes_what_upstreams_linux_build_does(capfd):
    lines = echoed(capfd, "--verbose=true")
    assert len(lines) == 65
    assert "Max initial profiling buffer entries: [1024]" in lines
    assert not [line for line in lines if "signatures" in line or "Hexagon" in line]


def test_a_file_that_is_one_string_is_reported(capfd):
    layers = ("--input_layer=a,b", "--input_layer_shape=1:1")
    flags, _ = parsed(*layers, "--input_layer_value_files=a:x.pb,b:y.txt")
    print_whole_strings(flags, [np.array([b"ab\0c"], object), np.array([b"d"], object)])
    assert capfd.readouterr().out == "INFO: Read 4 bytes data from x.pb.\n"
