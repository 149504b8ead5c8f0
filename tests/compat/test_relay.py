"""What a delegate prints reaches the log of upstream's tools."""

import subprocess
import sys

import models
import pytest
from compat.helpers import QUICK, failed
from support import build_delegate, needs_compiler

pytestmark = needs_compiler

NODES = "INFO: Vendor delegate: 0 nodes delegated\n"
PRINTF = "INFO: by printf\n"


@pytest.fixture(scope="module")
def delegate(tmp_path_factory):
    library = build_delegate("talkative", tmp_path_factory.mktemp("delegate") / "libtalk.so")
    return f"--external_delegate_path={library}"


def test_each_line_comes_once_and_in_its_place(saved, delegate):
    flags = (f"--graph={saved(models.dense())}", delegate, "--enable_op_profiling=true", *QUICK)
    command = [sys.executable, "-m", "litegauge", "benchmark_model", *flags]
    log = subprocess.check_output(command, stderr=subprocess.STDOUT, text=True)
    lines = ["Loaded model", NODES, PRINTF, "Though EXTERNAL", "freed", "Inference timings"]
    assert [log.count(line) for line in lines] == [1] * len(lines)
    assert sorted(lines, key=log.index) == lines
    assert (log.count("INFO: detail"), "\033" in log) == (1000, False)


@pytest.mark.parametrize(
    "flag",
    [
        "--external_delegate_options=mode:fail",
        "--external_delegate_options=mode:crash",
        "--require_full_delegation=true",
    ],
)
def test_the_lines_come_before_a_failure(benchmark, delegate, flag):
    outcome = benchmark(models.dense(), delegate, flag)
    failed(outcome, NODES)
    assert outcome.err.startswith(NODES)
    assert outcome.err.count(NODES) == 1
    assert (outcome.out.count(PRINTF), PRINTF in outcome.err) == (1, False)


def test_inference_diff_relays_its_test_side(cli, saved, delegate):
    model = f"--model_file={saved(models.dense())}"
    outcome = cli("inference_diff", model, delegate, "--num_runs=1")
    assert (outcome.code, outcome.err.count(NODES)) == (0, 1)
