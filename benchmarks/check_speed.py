"""How long `check` takes against a baseline folder, and how its time and memory grow."""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

from _common import LITEGAUGE, model, peak_bytes, report

from litegauge import Model

MLPERF_TINY = ("kws_ref_model", "vww_96_int8", "pretrainedResnet_quant", "ad01_int8")
NETWORKS = [Model(model(f"{name}.tflite")).graph for name in MLPERF_TINY]


def write_models(folder, count):
    """Each model has a description of its own, so that no two have one hash."""
    folder.mkdir()
    for number in range(count):
        graph = replace(NETWORKS[number % len(NETWORKS)], description=f"model {number}")
        Model.from_graph(graph).save(folder / f"{number}.tflite")


def seconds_and_bytes(count):
    with tempfile.TemporaryDirectory() as folder:
        old = Path(folder) / "old"
        new = Path(folder) / "new"
        write_models(old, count)
        write_models(new, count)
        Model(model("pretrainedResnet.tflite")).save(old / "2.tflite")
        start = time.perf_counter()
        peak = peak_bytes([LITEGAUGE, "check", new, "--baseline", old, "--accept", "2.tflite"])
        return time.perf_counter() - start, peak


few_seconds, few_bytes = seconds_and_bytes(20)
report("check of 20 MLPerf Tiny models, one changed (s)", few_seconds, at_most=60)
many_seconds, many_bytes = seconds_and_bytes(200)
report("check's time for 200 models, over 20", many_seconds / few_seconds, at_most=12)
report("check's peak memory for 200 models, over 20", many_bytes / few_bytes, at_most=1.25)
