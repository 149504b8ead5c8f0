import re

import models
import pytest
from compat.helpers import failed
from support import needs_linux

from litegauge import RunError

NUMBER = r"[\d.e+]+"


@needs_linux
def test_the_log_and_the_result_file(benchmark, tmp_path, wire):
    model, result = models.dense(64), tmp_path / "result.pb"
    flags = ("--report_peak_memory_footprint=1", f"--result_file_path={result}", "-x", "--dry_run")
    outcome = benchmark(model, *flags)
    assert outcome.code == 0
    assert outcome.err == "INFO: Created TensorFlow Lite XNNPACK delegate for CPU.\n"
    stat = r"count={} (curr=\d+\(all same\)|first=.* avg=\S+ std=\d+) p5=\d+ median=\d+ p95=\d+"
    running = "Running benchmark for at least {} iterations and at least 0 seconds but terminate"
    expected = f"""INFO: STARTING!
WARN: Unconsumed cmdline flags: -x --dry_run
INFO: Log parameter values verbosely: \\[0]
INFO: Min num runs: \\[4]
(INFO: .*: \\[.*]\n)+INFO: Loaded model .*model.tflite
INFO: The input model file size \\(MB\\): {model.size_bytes / 1e6:g}
INFO: Initialized session in {NUMBER}ms\\.
INFO: {running.format(2)} if exceeding 150 seconds\\.
INFO: {stat.format(2)}

INFO: {running.format(4)} if exceeding 150 seconds\\.
INFO: {stat.format(4)}

INFO: Inference timings in us: Init: (?P<init>\\d+), First inference: \\d+, \
Warmup \\(avg\\): {NUMBER}, Inference \\(avg\\): (?P<avg>{NUMBER})
INFO: Note: .*
INFO: Memory footprint delta from the start of the tool \\(MB\\): init={NUMBER} overall={NUMBER}
INFO: Overall peak memory footprint \\(MB\\) via periodic monitoring: (?P<peak>{NUMBER})
INFO: Memory status at the end of exeution:
INFO: - VmRSS              : \\d+ MB
INFO: \\+ RssAnnon           : \\d+ MB
INFO: \\+ RssFile \\+ RssShmem : \\d+ MB
INFO: Saving benchmark result to: {re.escape(str(result))}
INFO: Saved benchmark result to: {re.escape(str(result))}
"""
    log = re.fullmatch(expected, outcome.out)
    assert log, outcome.out
    latency, memory, misc = (wire(result.read_bytes(), field) for field in (2, 3, 4))
    assert sorted(latency) == list(range(1, 11))
    assert latency[1] == [pytest.approx(float(log["avg"]) / 1000, rel=1e-5)]
    assert latency[8] == [pytest.approx(int(log["init"]) / 1000)]
    assert memory[3] == [pytest.approx(float(log["peak"]), rel=1e-5)]
    assert (misc[2], misc[3]) == ([4], [2])
    assert misc[4] == [pytest.approx(256e6 / float(log["avg"]) / 2**20, rel=1e-5)]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--dry_run=yes", "Failed to parse flag 'dry_run' against argv '--dry_run=yes'"),
        ("--help=true", "ERROR: usage: litegauge benchmark_model"),
        ("--help", " \tint32\toptional\tthe least number of regular runs\n"),
        ("--num_threads=-2", "from -1 to"),
        ("--use_nnapi=true", "NNAPI exists only on Android"),
        ("--run_delay=1e9", "a day at most"),
        ("--result_file_path=no/such/folder.pb", "there is no folder"),
        ("--enable_op_profiling=1 --op_profiling_output_mode=xml", "no op profiling output mode"),
        ("--use_xnnpack=true --external_delegate_path=a.so", "before an external delegate"),
        ("--external_delegate_path=a.so --external_delegate_options=a=b", "key:value"),
    ],
)
def test_a_bad_command_line_fails_as_upstream_does(benchmark, flags, words):
    failed(benchmark(models.dense(), *flags.split()), words)


def test_no_output_replaces_the_model(benchmark, tmp_path):
    flag = f"--output_filepath={tmp_path / 'model.tflite'}"
    failed(benchmark(models.dense(), flag), "would destroy an input")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--external_delegate_path=old --result_file_path=old", "would destroy an input"),
        ("--xnnpack_weight_cache_file_path=new --output_filepath=./new", "named twice"),
        ("--xnnpack_weight_cache_file_path=old --input_layer_value_files=x:old", "would destroy"),
        ("--enable_op_profiling=1 --op_profiling_output_file=new --result_file_path=new", "twice"),
    ],
)
def test_no_output_replaces_another_file(benchmark, tmp_path, monkeypatch, flags, words):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old").write_text("kept")
    failed(benchmark(models.dense(), *flags.split(), "--use_xnnpack=true"), words)
    assert (tmp_path / "old").read_text() == "kept"


def test_a_failed_profile_costs_no_other_file(benchmark, tmp_path, monkeypatch):
    def crash(*arguments):
        raise RunError("the profile crashed")

    monkeypatch.setattr("litegauge.compat.benchmark_model.op_profile.time_operators", crash)
    output = tmp_path / "out"
    outcome = benchmark(models.dense(8), "--enable_op_profiling=1", f"--output_filepath={output}")
    assert (outcome.code, output.stat().st_size) == (1, 8 * 4)
