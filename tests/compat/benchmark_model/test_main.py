import os
import re

import models
import numpy as np
import pytest
from ai_edge_litert import profiling_info_pb2
from support import build_delegate, needs_compiler, needs_linux

from litegauge.model.builder.builder import Builder

QUICK = ("--num_runs=4", "--min_secs=0", "--warmup_runs=2", "--warmup_min_secs=0")
NUMBER = r"[\d.e+]+"


@pytest.fixture
def benchmark(cli, saved):
    def call(model, *flags):
        # The first of a repeated flag wins, so a test's own come first.
        named = {flag.partition("=")[0] for flag in map(str, flags)}
        quick = [flag for flag in QUICK if flag.partition("=")[0] not in named]
        return cli("benchmark_model", f"--graph={saved(model)}", *flags, *quick)

    return call


def counts(outcome):
    return [int(count) for count in re.findall(r"^INFO: count=(\d+)", outcome.out, re.M)]


def failed(outcome, words):
    assert outcome.code == 1
    assert words in outcome.err
    assert outcome.err.endswith("ERROR: Benchmarking failed.\n")
    assert not re.search("count=|Inference timings", outcome.out)


@needs_linux
def test_the_log_and_the_result_file(benchmark, tmp_path, wire):
    model, result = models.dense(64), tmp_path / "result.pb"
    flags = ("--report_peak_memory_footprint=1", f"--result_file_path={result}", "-x", "--dry_run")
    outcome = benchmark(model, *flags)
    assert (outcome.code, outcome.err) == (0, "")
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


def test_the_run_loop_rule(benchmark):
    assert counts(benchmark(models.dense(), "--max_secs=0", "--min_secs=5")) == [1, 1]
    assert counts(benchmark(models.endless(), "--dry_run=true")) == [0, 0]
    warmup, regular = counts(benchmark(models.dense(), "--num_runs=1", "--min_secs=0.1"))
    assert (warmup, regular > 1) == (2, True)
    paced = ("--num_runs=1", "--min_secs=0.1", "--run_frequency=20", "--run_delay=100")
    assert counts(benchmark(models.dense(), *paced, "--warmup_runs=0")) in ([0, 1], [0, 2])


def two_inputs():
    b = Builder()
    x, n = b.input((1, 2), name="x:0"), b.input((1, 2), "int32", name="n")
    return b.build(b.add(x, x, name="double"), b.add(n, n, name="twice"))


def test_shapes_ranges_value_files_and_output_files(benchmark, tmp_path, wire):
    values, raw, proto = (tmp_path / name for name in ("a:b.bin", "out.bin", "out.pb"))
    values.write_bytes(np.arange(6, dtype="<f4").tobytes())
    outcome = benchmark(
        two_inputs(),
        "--input_layer=x:0,other",
        "--input_layer_shape=3,2:2,2",
        "--input_layer_value_range=other,-7,-7",
        f"--input_layer_value_files=x::0:{str(values).replace(':', '::')}",
        f"--output_filepath={raw}",
        f"--output_proto_filepath={proto}",
    )
    assert outcome.code == 0
    assert "WARN: Tensor # 1 is named n but flags call it other" in outcome.out
    doubled = (2 * np.arange(6, dtype="<f4")).tobytes()
    assert raw.read_bytes() == doubled + np.full(4, -14, "<i4").tobytes()
    first, second = wire(proto.read_bytes(), 1)[1]
    assert (wire(first)[1], wire(first, 2, 2)[1]) == ([b"double"], [doubled])
    minus_14 = b"\xf2" + b"\xff" * 8 + b"\x01"
    assert (wire(second)[1], wire(second, 2, 3)[1]) == ([b"twice"], [minus_14 * 4])


def signatures():
    b = Builder()
    other = b.subgraph("other")
    x = other.input((2,))
    other.output(x - x, signature="zero")
    y = b.input((2,))
    return b.build(y + y, signature="double")


def test_signatures(benchmark, tmp_path):
    out = tmp_path / "out.bin"
    for key, values in (("zero", [0, 0]), ("double", [0.62944734, -0.729045987])):
        flags = (f"--signature_to_run_for={key}", f"--output_filepath={out}")
        whole = ("--use_xnnpack=true", "--require_full_delegation=true")
        assert "completely executed" in benchmark(signatures(), *flags, *whole).out
        assert out.read_bytes() == np.array(values, "<f4").tobytes()
    failed(benchmark(signatures()), "--signature_to_run_for")
    failed(benchmark(signatures(), "--signature_to_run_for=zer"), "Did you mean 'zero'?")
    failed(listed := benchmark(signatures(), "--list_signatures=true"), "runs nothing")
    keys = "INFO: -> Signature Key: double\nINFO: -> Signature Key: zero\n"
    assert f"INFO: The Model contains 2 signature key(s).\n{keys}" in listed.out


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--dry_run=yes", "Failed to parse flag 'dry_run' against argv '--dry_run=yes'"),
        ("--help=true", "usage: litegauge benchmark_model"),
        ("--help", "\t--num_runs=50\tint32\t"),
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


def test_a_failed_invoke_gives_no_time_and_no_file(benchmark, tmp_path):
    b = Builder()
    model = b.build(b.gather(np.ones((3, 2), np.float32), b.input((8,), "int32", name="ids")))
    outcome = benchmark(model, f"--result_file_path={tmp_path / 'result.pb'}")
    failed(outcome, "The values of input 'ids' may be the cause")
    assert not (tmp_path / "result.pb").exists()
    valid = ("--input_layer=ids", "--input_layer_shape=8", "--input_layer_value_range=ids,0,2")
    assert benchmark(model, *valid).code == 0


def test_xnnpack_flags(benchmark, tmp_path):
    def outputs(*flags):
        outcome = benchmark(models.dense(32), f"--output_filepath={tmp_path / 'out'}", *flags)
        assert outcome.code == 0
        return np.fromfile(tmp_path / "out", "<f4"), outcome.out

    exact, log = outputs("--use_xnnpack=true", "--require_full_delegation=true")
    assert "will be completely executed by the delegate" in log
    cache = tmp_path / "weights.cache"
    flags = ("--xnnpack_force_fp16=true", f"--xnnpack_weight_cache_file_path={cache}")
    rounded, _ = outputs("--use_xnnpack=true", flags[0])
    assert 1e-5 < np.abs(rounded - exact).max() < 1e-2
    assert (outputs("--use_xnnpack=true", flags[1])[0] == exact).all()
    assert cache.stat().st_size > 32 * 32 * 4
    unchanged, log = outputs(flags[0], "--disable_delegate_clustering=true")
    assert (unchanged == exact).all()
    assert "WARN: --xnnpack_force_fp16 has no effect without --use_xnnpack=true" in log


@needs_compiler
def test_an_external_delegate(benchmark, tmp_path):
    library = build_delegate("idle", tmp_path / "libtest.so")
    flag = f"--external_delegate_path={library}"
    assert "will not be executed by the delegate" in benchmark(models.dense(), flag).out
    failed(benchmark(models.dense(), flag, "--require_full_delegation=1"), "Disallowed CPU")
    late = "--external_delegate_options=mode:late;url:a:b"
    failed(benchmark(models.dense(), flag, late), "crashed with SIGABRT")


@needs_linux
def test_a_model_from_a_descriptor_or_a_pipe(cli, tmp_path):
    data = bytes(models.dense())
    (tmp_path / "packed").write_bytes(b"abc" + data + b"def")
    with (tmp_path / "packed").open("rb") as file:
        source = f"--graph=fd:{file.fileno()}:3:"
        assert counts(cli("benchmark_model", f"{source}{len(data)}", *QUICK)) == [2, 4]
        failed(cli("benchmark_model", f"{source}{len(data) + 4}"), "ended after")
    reader, writer = os.pipe()
    os.write(writer, data)
    assert cli("benchmark_model", f"--graph=pipe:{reader}:{writer}:{len(data)}", *QUICK).code == 0
    os.close(reader)


def test_the_op_profile_in_each_form(benchmark, tmp_path):
    b = Builder()
    heavy = b.fully_connected(b.input((64, 256)), np.ones((256, 256)), name="=a,b")
    model = b.build(b.neg(heavy, name="negated"))
    path, on = tmp_path / "profile", "--enable_op_profiling=true"

    text = benchmark(model, on).out.partition("Regular Benchmark Runs:\n")[2].splitlines()
    assert text[0] == f"{'=' * 30} Run Order {'=' * 30}"
    assert [len(cell) for cell in text[1].split("\t")] == [0, 40, 9, 9, 8, 8, 10, 14, 6]
    first, second = (line.split("\t") for line in text[2:4])
    assert [len(cell) for cell in first[:8]] == [0, 40, 9, 9, 9, 9, 10, 9]
    assert (first[1].strip(), first[8]) == ("FULLY_CONNECTED", "[=a,b]:0")
    assert (second[5].strip(), second[8]) == ("100.000%", "[negated]:1")
    assert {"Number of nodes executed: 2", "2 nodes observed"} < set(text)

    assert "Run Order" not in benchmark(model, on, f"--profiling_output_csv_file={path}").out
    lines = path.read_text().partition("Regular Benchmark Runs:\n")[2].splitlines()
    assert lines[1] == "node type, first, avg_ms, %, cdf%, mem KB, times called, name"
    assert re.fullmatch(r"FULLY_CONNECTED(, [\d.]+){2}(, [\d.]+%){2}, 0, 1, \[=a\tb]:0", lines[2])
    assert "node type, count, avg_ms, avg %, cdf %, mem KB, times called" in lines

    benchmark(model, on, "--op_profiling_output_mode=proto", f"--op_profiling_output_file={path}")
    data = profiling_info_pb2.BenchmarkProfilingData.FromString(path.read_bytes())
    (start,) = data.init_profile.subgraph_profiles[0].per_op_profiles
    (subgraph,) = data.runtime_profile.subgraph_profiles
    assert (subgraph.subgraph_name, start.inference_microseconds.count) == ("main", 1)
    rows = [(op.node_type, op.run_order, op.times_called) for op in subgraph.per_op_profiles]
    assert rows == [("FULLY_CONNECTED", 0, 1), ("NEG", 1, 1)]
    times = subgraph.per_op_profiles[0].inference_microseconds
    assert (times.count, times.avg) == (4, times.sum // 4)
    assert 0 < times.min <= times.avg <= times.max


def test_the_sweep_ranks_six_options(cli, saved):
    tool, graph = "benchmark_model_performance_options", f"--graph={saved(models.dense())}"
    outcome = cli(tool, graph, "--perf_options_list=cpu", "--num_threads=7", *QUICK)
    title = "==============Summary of All Runs w/ Different Performance Options==============\n"
    rows = [line.split(": ")[1:] for line in outcome.out.partition(title)[2].splitlines()]
    names = [f"cpu w/ {n} threads{x}".rjust(26) for n in (1, 2, 4) for x in ("", " (xnnpack)")]
    assert (outcome.code, sorted(name for name, _ in rows)) == (0, sorted(names))
    means = [float(re.search(r"avg=(\S+)|curr=(\d+)\(", s).expand(r"\1\2")) for _, s in rows]
    assert means == sorted(means)
    assert outcome.out.count("INFO: Num threads: [4]") == 2
    failed(cli(tool, graph, "--perf_options_list=cpu,gpu"), "'gpu' is not available")
    failed(cli(tool, f"--graph={saved(models.custom())}"), "no kernel for Mystery")
