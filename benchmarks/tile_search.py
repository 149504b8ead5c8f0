"""The arenas that shrink --tile reaches on four public models, at what cost, and how soon."""

import tempfile
import time
from pathlib import Path

from _common import model, report

import litegauge

TARGET = "cortex-m4-cmsis"
# The largest arena in bytes, and the longest time in seconds, that each model may take.
LIMITS = {
    "person_detect": (66_864, 10),
    "vww_96_int8": (75_328, 10),
    "pretrainedResnet_quant": (44_416, 10),
    "mobilenet_v2_quantized_1x3x224x224": (600_000, 60),
}

if __name__ == "__main__":
    for name, (most_bytes, most_seconds) in LIMITS.items():
        with tempfile.TemporaryDirectory() as folder:
            output = Path(folder) / "small.tflite"
            start = time.perf_counter()
            result = litegauge.shrink(model(f"{name}.tflite"), output, tile=True, target=TARGET)
            taken = time.perf_counter() - start
        assert result.identical, result.difference
        saving = result.targets[TARGET]
        print(f"{name}: from {saving.arena_before_bytes:,} to {saving.arena_after_bytes:,} bytes")
        report("  arena over its limit", saving.arena_after_bytes / most_bytes, at_most=1)
        slowdown = saving.cycles_after / saving.cycles_before
        report("  estimated cycles, after over before", slowdown, at_most=1.25)
        report("  seconds, with the comparison", taken, at_most=most_seconds)
