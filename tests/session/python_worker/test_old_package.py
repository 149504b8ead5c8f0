"""Workers in an environment that has only tflite-runtime, or an old ai-edge-litert."""

import ast
import shlex
import sys
from pathlib import Path

import models
import numpy as np
import pytest
from support import needs_linux

import litegauge
from litegauge import RunError, UsageError, worker

pytestmark = needs_linux

SITE = Path(np.__file__).parents[1]
# The current interpreter, under the former name and with its quirk.
INTERPRETER = f"""
import sys
sys.path.append({str(SITE)!r})
from ai_edge_litert.interpreter import *
sys.path.pop()

class _Native:
    # As in tflite-runtime, no delegate is applied unless the whole interpreter is allocated.
    def __init__(self, native):
        self.native = native
        self.is_allocated = False

    def __getattr__(self, name):
        return getattr(self.native, name)

    def AllocateTensors(self, *subgraph):
        assert self.is_allocated or not subgraph, "XNNPACK was left out"
        self.is_allocated = True
        self.native.AllocateTensors(*subgraph)

class Interpreter:
    def __init__(self, _current=Interpreter, **keywords):
        self.owner = _current(**keywords)
        self._interpreter = _Native(self.owner._interpreter)
"""
TFLITE_RUNTIME = {
    "tflite_runtime/__init__.py": "__version__ = '2.14.0'",
    "tflite_runtime/interpreter.py": INTERPRETER,
}
OLD_LITERT = {"ai_edge_litert/__init__.py": "", "ai_edge_litert-1.4.0.dist-info/METADATA": ""}


@pytest.fixture
def python_with(tmp_path):
    """Make a Python that has numpy and these files, and return its path."""

    def make(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        (tmp_path / "numpy").symlink_to(SITE / "numpy")
        python = shlex.join(["env", f"PYTHONPATH={tmp_path}", sys.executable, "-S"])
        (tmp_path / "python").write_text(f'#!/bin/sh\nexec {python} "$@"\n')
        (tmp_path / "python").chmod(0o755)
        return tmp_path / "python"

    return make


def test_tflite_runtime_runs_models_under_its_own_name(python_with, cli, saved):
    python = python_with(TFLITE_RUNTIME)
    outcome = cli("bench", saved(models.dense()), "--python", python, "--runs", 3)
    assert "tflite-runtime 2.14.0" in outcome.words
    assert "LiteRT" not in outcome.words
    result = litegauge.diff(models.dense(), backend="reference", python=python, cases=1)
    machine = result.comparisons[0].runtime_host
    assert (result.verdict, machine.tflite_runtime, machine.litert) == ("identical", "2.14.0", None)


def test_a_model_that_an_old_package_refuses_gets_advice(python_with):
    with pytest.raises(RunError, match=r"tflite-runtime 2\.14\.0 in .* may be too old"):
        litegauge.run(models.custom(), python=python_with(TFLITE_RUNTIME))


@pytest.mark.parametrize("module", [None, ""])
def test_a_missing_module_or_class_says_to_upgrade(python_with, module):
    files = {} if module is None else {"ai_edge_litert/compiled_model.py": module}
    with pytest.raises(UsageError, match=r"ai-edge-litert 1\.4\.0 in .* is too old") as raised:
        litegauge.run(models.dense(), backend="compiled", python=python_with(OLD_LITERT | files))
    assert "pip install --upgrade" in raised.value.hint


@pytest.mark.parametrize("path", sorted(Path(worker.__file__).parent.glob("[a-z]*.py")))
def test_the_worker_keeps_to_python_3_7(path):
    source = path.read_text("utf-8")
    tree = ast.parse(source, feature_version=(3, 7))
    assert "from __future__ import annotations" in source
    calls = [ast.unparse(node) for node in ast.walk(tree) if isinstance(node, ast.Call)]
    for call in calls:
        assert not (call.startswith("zip(") and "strict=" in call)
        assert ".removeprefix(" not in call
        assert ".removesuffix(" not in call
