"""Upstream's protocol buffer files. The message types are built from the field lists below."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

# A field's number is its place, from 1. `-` skips a number, and `*` marks a repeated field.
# Packed lists are marked `**`. A map is, on the wire, a repeated entry of a key and a value.
_MESSAGES = {
    "BenchmarkResult": "name:string latency_metrics:Latency memory_metrics:Memory "
    "misc_metrics:Misc",
    "Latency": "avg_ms:float min_ms:float max_ms:float stddev_ms:float median_ms:float "
    "p5_ms:float p95_ms:float init_ms:float first_inference_ms:float average_warm_up_ms:float",
    "Memory": "init_footprint_kb:int64 overall_footprint_kb:int64 peak_mem_mb:float",
    "Misc": "model_size_mb:float num_runs:int32 num_warmup_runs:int32 "
    "model_throughput_in_mb_per_sec:float",
    "BenchmarkProfilingData": "model_name:string init_profile:Profile runtime_profile:Profile",
    "Profile": "subgraph_profiles:*SubgraphProfile",
    "SubgraphProfile": "subgraph_name:string subgraph_index:int32 per_op_profiles:*OpProfile",
    "OpProfile": "node_type:string inference_microseconds:OpStat mem_kb:OpStat "
    "times_called:int64 name:string run_order:int64",
    "OpStat": "first:int64 last:int64 avg:int64 stddev:float variance:float min:int64 max:int64 "
    "sum:int64 count:int64",
    "Example": "features:Features",
    "Features": "feature:*FeatureEntry",
    "FeatureEntry": "key:string value:Feature",
    "Feature": "- float_list:FloatList int64_list:Int64List",
    "FloatList": "value:**float",
    "Int64List": "value:**int64",
    "EvaluationStageMetrics": "num_runs:int32 process_metrics:ProcessMetrics",
    "ProcessMetrics": "- - - - inference_profiler_metrics:ProfilerMetrics",
    "ProfilerMetrics": "reference_latency:StageLatency test_latency:StageLatency "
    "output_errors:*Accuracy",
    "StageLatency": "last_us:int64 max_us:int64 min_us:int64 sum_us:int64 avg_us:double "
    "std_deviation_us:int64",
    "Accuracy": "max_value:float min_value:float avg_value:double std_deviation:float",
}


@cache
def _pool() -> Any:
    kinds: Any = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="upstream.proto", syntax="proto2")
    for message, fields in _MESSAGES.items():
        described = file.message_type.add(name=message)
        for number, text in enumerate(fields.split(), start=1):
            if text == "-":
                continue
            name, marked = text.split(":")
            kind = marked.lstrip("*")
            label = kinds.LABEL_OPTIONAL if kind == marked else kinds.LABEL_REPEATED
            field = described.field.add(name=name, number=number, label=label)
            if kind in _MESSAGES:
                field.type, field.type_name = kinds.TYPE_MESSAGE, f".{kind}"
            else:
                field.type = getattr(kinds, f"TYPE_{kind.upper()}")
            if marked.startswith("**"):
                field.options.packed = True
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return pool


def encode(message: str, fields: Mapping[str, Any]) -> bytes:
    """A message from nested dicts and lists. A field that is None is left unset."""
    kind = message_factory.GetMessageClass(_pool().FindMessageTypeByName(message))
    return kind(**fields).SerializeToString()
