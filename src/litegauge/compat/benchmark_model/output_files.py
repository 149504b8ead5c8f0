"""The output and result files of benchmark_model."""

import numpy as np

from litegauge import files
from litegauge.compat.benchmark_model.measurement import Measurement
from litegauge.compat.benchmark_model.stat_text import percentiles
from litegauge.compat.flags import Flags
from litegauge.model import dtypes
from litegauge.model.dtypes import Array

OUTPUT_FLAGS = ("output_filepath", "output_proto_filepath")


def write_files(flags: Flags, found: Measurement) -> None:
    tensors = [port.tensor for port in found.entry.outputs]
    outputs = list(zip(tensors, found.outputs, strict=False))
    if path := flags["output_filepath"]:
        files.write(path, b"".join(dtypes.encode(values, each.type) for each, values in outputs))
    if path := flags["output_proto_filepath"]:
        entries = [{"key": each.name, "value": _feature(values)} for each, values in outputs]
        write_proto(path, "Example", features={"feature": entries})
    if path := flags["result_file_path"]:
        _write_result(path, found, flags["report_peak_memory_footprint"])


def write_proto(path: str, message: str, **fields: object) -> None:
    from litegauge.compat.protos import encode  # protobuf is slow to import.

    files.write(path, encode(message, fields))


def _feature(values: Array) -> dict[str, object]:
    if values.dtype.name in ("float32", "float64"):
        with np.errstate(over="ignore", invalid="ignore"):
            return {"float_list": {"value": values.astype(np.float32).ravel().tolist()}}
    if values.dtype.kind in "iu":
        return {"int64_list": {"value": values.astype(np.int64).ravel().tolist()}}
    return {}


def _write_result(path: str, found: Measurement, with_peak: bool) -> None:
    regular, warmup, memory = found.regular, found.warmup, found.memory
    p5, median, p95 = percentiles(found.regular_ns)
    microseconds = {
        "avg": regular.avg,
        "min": 0 if regular.empty else regular.min,
        "max": 0 if regular.empty else regular.max,
        "stddev": regular.std_deviation,
        "median": median,
        "p5": p5,
        "p95": p95,
        "init": found.startup_us,
        "first_inference": warmup.first,
        "average_warm_up": warmup.avg,
    }
    write_proto(
        path,
        "BenchmarkResult",
        latency_metrics={f"{name}_ms": us / 1000 for name, us in microseconds.items()},
        memory_metrics=memory
        and {
            "init_footprint_kb": memory.load_bytes // 1024,
            "overall_footprint_kb": memory.peak_bytes // 1024,
            "peak_mem_mb": found.peak_mib if with_peak else None,
        },
        misc_metrics={
            "model_size_mb": found.entry.model.size_bytes / 1e6,
            "num_runs": regular.count,
            "num_warmup_runs": warmup.count,
            "model_throughput_in_mb_per_sec": found.throughput_mib_per_s,
        },
    )
