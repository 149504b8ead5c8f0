import re

import models
import numpy as np
import pytest

from litegauge.model.builder.builder import Builder


def test_inference_diff(cli, saved, tmp_path, wire):
    b = Builder()
    x = b.input((2000, 1), "int8", scale=1.0)
    weights = np.full((1, 1), 1.0)
    model = saved(b.build(b.fully_connected(x, weights, scale=4.0)))
    flags = (f"--model_file={model}", "--num_runs=3", f"--output_file_path={tmp_path / 'out'}")
    outcome = cli("inference_diff", *flags, "--use_xnnpack=false")
    log = re.fullmatch(
        r"INFO: Num evaluation runs: 3\n"
        r"INFO: Reference run latency: avg=(\S+)\(us\), std_dev=\d+\(us\)\n"
        r"INFO: Test run latency: avg=\S+\(us\), std_dev=\d+\(us\)\n"
        r"INFO: OutputDiff\[0]: avg_error=(\S+), std_dev=(\S+)\n",
        outcome.out,
    )
    # The two kernels round some inputs to neighbouring steps, and each round has other inputs.
    assert 0 < float(log[3]) < float(log[2]) < 1
    data = (tmp_path / "out").read_bytes()
    latency, errors = wire(data, 2, 5, 1), wire(data, 2, 5, 3)
    assert wire(data)[1] == [3]
    assert latency[5] == [pytest.approx(latency[4][0] / 9)] == [pytest.approx(float(log[1]), 1e-5)]
    assert errors[2] < errors[3] < errors[1]
    assert errors[3] == [pytest.approx(float(log[2]), 1e-5)]


def test_inference_diff_keeps_indices_valid_and_says_when_both_sides_are_alike(cli, saved):
    b = Builder()
    model = saved(b.build(b.gather(np.eye(3, dtype=np.float32), b.input((8,), "int32"))))
    outcome = cli("inference_diff", f"--model_file={model}", "--num_runs=2", "--delegate=xnnpack")
    assert outcome.out.startswith("WARN: Both sides run XNNPACK")
    assert "INFO: XNNPACK delegate created.\n" in outcome.out
    assert outcome.out.endswith("avg_error=0, std_dev=0\n")
    refused = cli("inference_diff", f"--model_file={saved(models.dense())}", "--delegate=nnapi")
    assert (refused.code, refused.out) == (1, "")
    assert refused.err.endswith("ERROR: Could not run the task evaluation!\n")
