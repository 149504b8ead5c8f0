from ai_edge_litert import profiling_info_pb2

from litegauge.compat.protos import write_proto


def test_an_op_profile_has_the_bytes_that_upstreams_generated_code_gives(tmp_path):
    names = ("first", "last", "avg", "stddev", "variance", "min", "max", "sum", "count")
    stat = {name: value for value, name in enumerate(names)}
    op = {
        "node_type": "ADD",
        "inference_microseconds": stat,
        "mem_kb": stat,
        "times_called": 1,
        "name": "[sum]:0",
        "run_order": 0,
    }
    subgraph = {"subgraph_name": "main", "subgraph_index": 2, "per_op_profiles": [op, op]}
    profile = {"subgraph_profiles": [subgraph]}
    fields = {"model_name": "model", "init_profile": profile, "runtime_profile": profile}
    write_proto(tmp_path / "profile.pb", "BenchmarkProfilingData", fields)
    expected = profiling_info_pb2.BenchmarkProfilingData(**fields).SerializeToString()
    assert (tmp_path / "profile.pb").read_bytes() == expected
