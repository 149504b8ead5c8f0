import os
import subprocess
import sys
from dataclasses import replace

import models
import pytest
from compat.helpers import QUICK
from support import needs_linux, needs_micro

from litegauge import Model, UsageError
from litegauge.compat import log
from litegauge.model.builder.builder import Builder


@pytest.mark.parametrize(
    ("hint", "printed"),
    [
        ("Try another --backend. --verbose shows the runtime's log.", ""),
        ("Check the file.\nUse fewer --cases.", "ERROR: Check the file.\n"),
        ("Give --input_layer_shape.", "ERROR: Give --input_layer_shape.\n"),
        ("Add --verbose=true.", "ERROR: Add --verbose=true.\n"),
    ],
)
def test_a_hint_names_no_flag_that_upstreams_tools_lack(capfd, hint, printed):
    log.failure(UsageError("it failed", hint))
    assert capfd.readouterr().err == f"ERROR: it failed\n{printed}"


def with_open_shape(pattern):
    """A model whose input `x` is stored as 1x1x3, and has the shape signature `pattern`."""
    b = Builder()
    graph = b.build(b.neg(b.input((1, 1, 3), name="x"))).graph
    main = graph.subgraphs[0]
    tensors = [replace(tensor, shape_signature=pattern) for tensor in main.tensors]
    main = replace(main, tensors=tuple(tensors))
    return Model.from_graph(replace(graph, subgraphs=(main,)), "open")


@pytest.mark.parametrize(
    "command",
    [
        ("benchmark_model", "--graph={}", *QUICK),
        ("benchmark_model_performance_options", "--graph={}", "--perf_options_list=none", *QUICK),
        ("inference_diff", "--model_file={}", "--num_runs=1"),
        ("kernel_runner", "--tflite_model={}"),
        pytest.param(("tflm_benchmark", "{}"), marks=needs_micro),
    ],
    ids=lambda command: command[0],
)
def test_every_tool_warns_of_a_placeholder_shape(cli, saved, command):
    model = saved(with_open_shape((1, -1, 3)))
    outcome = cli(*(argument.format(model) for argument in command))
    warning = "WARN: Input 'x' has the dynamic shape 1x?x3 and runs as 1x1x3. "
    assert (outcome.code, (outcome.out + outcome.err).count(warning)) == (0, 1)
    assert "--shape" not in outcome.out + outcome.err


def test_neither_an_open_batch_nor_a_given_shape_is_a_placeholder(benchmark):
    assert "WARN" not in benchmark(with_open_shape((-1, 1, 3))).out
    given = benchmark(with_open_shape((1, -1, 3)), "--input_layer=x", "--input_layer_shape=1,1,3")
    assert (given.code, "WARN" in given.out) == (0, False)


# The C API's child process calls the tool so, with no command line around it.
BARE = (
    "import sys; from litegauge.compat.benchmark_model.main import main; exit(main(sys.argv[1:]))"
)


@needs_linux
@pytest.mark.parametrize("program", [("-m", "litegauge", "benchmark_model"), ("-c", BARE)])
def test_a_reader_that_has_left_costs_no_file(saved, tmp_path, wire, program):
    result = tmp_path / "result.pb"
    flags = (f"--graph={saved(models.dense())}", f"--result_file_path={result}", *QUICK)
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([sys.executable, *program, *flags], stdout=writer, stderr=writer)
    os.close(writer)
    assert done.returncode == 0
    assert wire(result.read_bytes(), 4)[2] == [4]
