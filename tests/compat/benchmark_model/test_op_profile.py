import re

import numpy as np
from ai_edge_litert import profiling_info_pb2

from litegauge.model.builder.builder import Builder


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
