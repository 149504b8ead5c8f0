"""Write upstream's protocol buffer files, from the descriptions of their messages below.

The LiteRT package has generated code only for the op profile, and `profiling_info_pb2` cannot be
imported with a protobuf older than the one that generated it. So those messages are here too.
"""

from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

from litegauge import files


class _Field(NamedTuple):
    """A line of a proto2 message. Fields that litegauge never writes may be left out."""

    number: int
    name: str
    type: str  # A scalar type, or the name of a message.
    repeated: bool = False
    packed: bool = False


_MESSAGES = {
    # benchmark_model's --result_file_path.
    "BenchmarkResult": (
        _Field(1, "name", "string"),
        _Field(2, "latency_metrics", "LatencyMetrics"),
        _Field(3, "memory_metrics", "MemoryMetrics"),
        _Field(4, "misc_metrics", "MiscMetrics"),
    ),
    "LatencyMetrics": (
        _Field(1, "avg_ms", "float"),
        _Field(2, "min_ms", "float"),
        _Field(3, "max_ms", "float"),
        _Field(4, "stddev_ms", "float"),
        _Field(5, "median_ms", "float"),
        _Field(6, "p5_ms", "float"),
        _Field(7, "p95_ms", "float"),
        _Field(8, "init_ms", "float"),
        _Field(9, "first_inference_ms", "float"),
        _Field(10, "average_warm_up_ms", "float"),
    ),
    "MemoryMetrics": (
        _Field(1, "init_footprint_kb", "int64"),
        _Field(2, "overall_footprint_kb", "int64"),
        _Field(3, "peak_mem_mb", "float"),
    ),
    "MiscMetrics": (
        _Field(1, "model_size_mb", "float"),
        _Field(2, "num_runs", "int32"),
        _Field(3, "num_warmup_runs", "int32"),
        _Field(4, "model_throughput_in_mb_per_sec", "float"),
    ),
    # benchmark_model's --op_profiling_output_file.
    "BenchmarkProfilingData": (
        _Field(1, "model_name", "string"),
        _Field(2, "init_profile", "ModelProfilingData"),
        _Field(3, "runtime_profile", "ModelProfilingData"),
    ),
    "ModelProfilingData": (_Field(1, "subgraph_profiles", "SubGraphProfilingData", repeated=True),),
    "SubGraphProfilingData": (
        _Field(1, "subgraph_name", "string"),
        _Field(2, "subgraph_index", "int32"),
        _Field(3, "per_op_profiles", "OpProfileData", repeated=True),
    ),
    "OpProfileData": (
        _Field(1, "node_type", "string"),
        _Field(2, "inference_microseconds", "OpProfilingStat"),
        _Field(3, "mem_kb", "OpProfilingStat"),
        _Field(4, "times_called", "int64"),
        _Field(5, "name", "string"),
        _Field(6, "run_order", "int64"),
    ),
    "OpProfilingStat": (
        _Field(1, "first", "int64"),
        _Field(2, "last", "int64"),
        _Field(3, "avg", "int64"),
        _Field(4, "stddev", "float"),
        _Field(5, "variance", "float"),
        _Field(6, "min", "int64"),
        _Field(7, "max", "int64"),
        _Field(8, "sum", "int64"),
        _Field(9, "count", "int64"),
    ),
    # benchmark_model's --output_proto_filepath: a tensorflow.Example.
    "Example": (_Field(1, "features", "Features"),),
    # This field is a map. On the wire, that is a repeated entry of a key and a value.
    "Features": (_Field(1, "feature", "FeatureEntry", repeated=True),),
    "FeatureEntry": (
        _Field(1, "key", "string"),
        _Field(2, "value", "Feature"),
    ),
    "Feature": (
        _Field(2, "float_list", "FloatList"),
        _Field(3, "int64_list", "Int64List"),
    ),
    "FloatList": (_Field(1, "value", "float", repeated=True, packed=True),),
    "Int64List": (_Field(1, "value", "int64", repeated=True, packed=True),),
    # inference_diff's --output_file_path.
    "EvaluationStageMetrics": (
        _Field(1, "num_runs", "int32"),
        _Field(2, "process_metrics", "ProcessMetrics"),
    ),
    "ProcessMetrics": (_Field(5, "inference_profiler_metrics", "InferenceProfilerMetrics"),),
    "InferenceProfilerMetrics": (
        _Field(1, "reference_latency", "StageLatency"),
        _Field(2, "test_latency", "StageLatency"),
        _Field(3, "output_errors", "AccuracyMetrics", repeated=True),
    ),
    "StageLatency": (
        _Field(1, "last_us", "int64"),
        _Field(2, "max_us", "int64"),
        _Field(3, "min_us", "int64"),
        _Field(4, "sum_us", "int64"),
        _Field(5, "avg_us", "double"),
        _Field(6, "std_deviation_us", "int64"),
    ),
    "AccuracyMetrics": (
        _Field(1, "max_value", "float"),
        _Field(2, "min_value", "float"),
        _Field(3, "avg_value", "double"),
        _Field(4, "std_deviation", "float"),
    ),
}


def write_proto(path: files.PathLike, message: str, fields: Mapping[str, Any]) -> None:
    """Write the message of this name from nested dicts and lists. A None field is left unset."""
    from google.protobuf import message_factory  # protobuf is slow to import.

    descriptor = _descriptor_pool().FindMessageTypeByName(message)
    message_class = message_factory.GetMessageClass(descriptor)
    files.write(path, message_class(**fields).SerializeToString())


@cache
def _descriptor_pool() -> Any:
    from google.protobuf import descriptor_pb2, descriptor_pool

    file = descriptor_pb2.FileDescriptorProto(name="upstream.proto", syntax="proto2")
    for name, fields in _MESSAGES.items():
        file.message_type.add(name=name, field=[_field_descriptor(field) for field in fields])
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return pool


def _field_descriptor(field: _Field) -> dict[str, Any]:
    """The contents of a FieldDescriptorProto."""
    descriptor: dict[str, Any] = {
        "name": field.name,
        "number": field.number,
        "label": "LABEL_REPEATED" if field.repeated else "LABEL_OPTIONAL",
    }
    if field.type in _MESSAGES:
        descriptor["type"] = "TYPE_MESSAGE"
        descriptor["type_name"] = f".{field.type}"
    else:
        descriptor["type"] = f"TYPE_{field.type.upper()}"
    if field.packed:
        descriptor["options"] = {"packed": True}
    return descriptor
