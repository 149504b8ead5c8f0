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
        assert "completely executed" in benchmark(signatures(), *flags, *whole).out
        assert out.read_bytes() == np.array(values, "<f4").tobytes()
    failed(benchmark(signatures()), "--signature_to_run_for")
    failed(benchmark(signatures(), "--signature_to_run_for=zer"), "Did you mean 'zero'?")
    failed(listed := benchmark(signatures(), "--list_signatures=true"), "runs nothing")
    keys = "INFO: -> Signature Key: double\nINFO: -> Signature Key: zero\n"
    assert f"INFO: The Model contains 2 signature key(s).\n{keys}" in listed.out


@needs_linux
def test_a_model_from_a_descriptor_or_a_pipe(cli, tmp_path):
    data = bytes(models.dense())
    (tmp_path / "packed").write_bytes(b"abc" + data + b"def")
    with (tmp_path / "packed").open("rb") as file:
        source = f"--graph=fd:{file.fileno()}:3:"
        assert counts(cli("benchmark_model", f"{source}{len(data)}", *QUICK)) == [2, 4]
        failed(cli("benchmark_model", f"{source}{len(data) + 4}"), "ended after")
    reader, writer = os.pipe()
    os.write(writer, data)
    assert cli("benchmark_model", f"--graph=pipe:{reader}:{writer}:{len(data)}", *QUICK).code == 0
    os.close(reader)
