import os

import models
import numpy as np
from compat.helpers import QUICK, counts, failed
from support import needs_linux

from litegauge.model.builder.builder import Builder


def signatures():
    b = Builder()
    other = b.subgraph("other")
    x = other.input((2,))
    other.output(x - x, signature="zero")
    y = b.input((2,))
    return b.build(y + y, signature="double")


def test_signatures(benchmark, tmp_path):
    out = tmp_path / "out.bin"
    for key, values in (("zero", [0, 0]), ("double", [0.62944734, -0.729045987])):
        flags = (f"--signature_to_run_for={key}", f"--output_filepath={out}")
        whole = ("--use_xnnpack=true", "--require_full_delegation=true")
        log = benchmark(signatures(), *flags, *whole).out
        assert f"INFO: Using signature: {key}\nINFO: XNNPACK delegate created.\n" in log
        assert "completely executed" in log
        assert out.read_bytes() == np.array(values, "<f4").tobytes()
    failed(unchosen := benchmark(signatures()), "--signature_to_run_for")
    assert "ERROR:  #> Signature key: zero\n" in unchosen.err
    failed(benchmark(signatures(), "--signature_to_run_for=zer"), "Did you mean 'zero'?")
    failed(listed := benchmark(signatures(), "--list_signatures=true"), "runs nothing")
    assert listed.out.splitlines()[-4:] == [
        "INFO: The Model contains 2 signature key(s).",
        "INFO: They are listed below: ",
        *(f"INFO: -> Signature Key: {each.key}" for each in signatures().graph.signatures),
    ]


def test_the_profile_names_a_signatures_subgraph(benchmark):
    log = benchmark(signatures(), "--signature_to_run_for=zero", "--enable_op_profiling=1").out
    assert "Runs:\nSubgraph (index: 1, name: other) profile:\n" in log
    assert "\nSubgraph (index: 1, name: other) Timings (microseconds): count=4" in log


def test_the_flags_are_echoed_before_a_missing_model_fails(cli):
    failed(outcome := cli("benchmark_model", "--graph=none"), "ERROR: Failed to load model none\n")
    assert "INFO: Graph: [none]\n" in outcome.out


@needs_linux
def test_a_model_from_a_descriptor_or_a_pipe(cli, tmp_path):
    data = bytes(models.dense())
    (tmp_path / "packed").write_bytes(b"abc" + data + b"def")
    with (tmp_path / "packed").open("rb") as file:
        source = f"--graph=fd:{file.fileno()}:3:"
        assert counts(cli("benchmark_model", f"{source}{len(data)}", *QUICK)) == [2, 4]
        failed(cli("benchmark_model", f"{source}{len(data) + 4}"), "ended after")
        output = f"--output_filepath={file.name}"
        failed(cli("benchmark_model", f"{source}{len(data)}", output), "would destroy an input")
    reader, writer = os.pipe()
    os.write(writer, data)
    assert cli("benchmark_model", f"--graph=pipe:{reader}:{writer}:{len(data)}", *QUICK).code == 0
    os.close(reader)
