"""The files in which benchmark_model writes the model's outputs and its own figures."""

from typing import Any

import numpy as np

from litegauge import files
from litegauge.compat import log
from litegauge.compat.benchmark_model.measurement import Measurement, Percentiles
from litegauge.compat.flags import Flags
from litegauge.compat.protos import write_proto
from litegauge.model import dtypes
from litegauge.model.dtypes import Array


def output_paths(flags: Flags) -> list[str]:
    """List the paths that `write_files` will write."""
    paths = (flags["output_filepath"], flags["output_proto_filepath"], flags["result_file_path"])
    return [path for path in paths if path]


def wants_outputs(flags: Flags) -> bool:
    """Whether any of the files holds the model's outputs."""
    return bool(flags["output_filepath"] or flags["output_proto_filepath"])


def write_files(flags: Flags, measurement: Measurement) -> None:
    """Write each file that the flags ask for."""
    if flags["result_file_path"]:
        _write_result(flags, measurement)
    if flags["output_filepath"]:
        files.write(flags["output_filepath"], _raw_outputs(measurement))
    if flags["output_proto_filepath"]:
        write_proto(flags["output_proto_filepath"], "Example", _example(measurement))


def _write_result(flags: Flags, measurement: Measurement) -> None:
    path = flags["result_file_path"]
    result = {
        "latency_metrics": _latency_metrics(measurement),
        "memory_metrics": _memory_metrics(measurement, flags["report_peak_memory_footprint"]),
        "misc_metrics": _misc_metrics(measurement),
    }
    log.info(f"Saving benchmark result to: {path}")
    write_proto(path, "BenchmarkResult", result)
    log.info(f"Saved benchmark result to: {path}")


def _raw_outputs(measurement: Measurement) -> bytes:
    outputs = zip(measurement.entry.outputs, measurement.outputs, strict=True)
    return b"".join(dtypes.encode(values, port.tensor.type) for port, values in outputs)


def _example(measurement: Measurement) -> dict[str, Any]:
    """A tensorflow.Example with a feature for each output."""
    outputs = zip(measurement.entry.outputs, measurement.outputs, strict=True)
    features = [{"key": port.tensor.name, "value": _feature(values)} for port, values in outputs]
    return {"features": {"feature": features}}


def _feature(values: Array) -> dict[str, Any]:
    """A list of floats or of integers. For any other type, the feature is empty."""
    if values.dtype.name in ("float32", "float64"):
        with np.errstate(over="ignore", invalid="ignore"):
            return {"float_list": {"value": values.astype(np.float32).ravel().tolist()}}
    if values.dtype.kind in "iu":
        return {"int64_list": {"value": values.astype(np.int64).ravel().tolist()}}
    return {}


def _latency_metrics(measurement: Measurement) -> dict[str, float]:
    regular = measurement.regular
    warmup = measurement.warmup
    percentiles = Percentiles.of(measurement.regular_ns)
    return {
        "avg_ms": regular.avg / 1000,
        "min_ms": 0.0 if regular.empty else regular.min / 1000,
        "max_ms": 0.0 if regular.empty else regular.max / 1000,
        "stddev_ms": regular.std_deviation / 1000,
        "median_ms": percentiles.median / 1000,
        "p5_ms": percentiles.p5 / 1000,
        "p95_ms": percentiles.p95 / 1000,
        "init_ms": measurement.startup_us / 1000,
        "first_inference_ms": warmup.first / 1000,
        "average_warm_up_ms": warmup.avg / 1000,
    }


def _memory_metrics(measurement: Measurement, with_peak: bool) -> dict[str, Any] | None:
    memory = measurement.memory
    if memory is None:
        return None
    return {
        "init_footprint_kb": memory.load_bytes // 1024,
        "overall_footprint_kb": memory.peak_bytes // 1024,
        "peak_mem_mb": measurement.peak_mib if with_peak else None,
    }


def _misc_metrics(measurement: Measurement) -> dict[str, float]:
    return {
        "model_size_mb": measurement.entry.model.size_bytes / 1e6,
        "num_runs": measurement.regular_ns.size,
        "num_warmup_runs": measurement.warmup_ns.size,
        "model_throughput_in_mb_per_sec": measurement.throughput_mib_per_s,
    }
