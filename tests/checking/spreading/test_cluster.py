import contextlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import models
import pytest
from support import until

import litegauge
from litegauge.checking.spreading.cluster import open_cluster

pytest.importorskip("distributed")
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@contextlib.contextmanager
def dask_process(program, home, *arguments):
    """Run a program of Dask's, with a folder and temporary files of its own."""
    home.mkdir()
    command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *LOOPBACK, *arguments]
    environment = os.environ | {"TMPDIR": str(home)}
    with subprocess.Popen(command, cwd=home, env=environment, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def test_a_worker_that_is_killed_midway_loses_no_row(folder, tmp_path, monkeypatch):
    folder("new", {f"{width}.tflite": models.dense(width) for width in (2, 3)})
    folder("old", {f"{width}.tflite": models.dense(width) for width in (2, 3)})
    monkeypatch.chdir(tmp_path)  # The relative paths mean nothing to the workers.
    file = tmp_path / "scheduler.json"
    with contextlib.ExitStack() as stack:
        flags = ("--scheduler-file", file)
        stack.enter_context(dask_process("scheduler", tmp_path / "s", "--port", "0", *flags))
        victim, _ = (
            stack.enter_context(
                dask_process("worker", tmp_path / name, "--no-nanny", "--nthreads", "1", *flags)
            )
            for name in ("victim", "other")
        )
        address = json.loads(until(lambda: file.exists() and file.read_text()))["address"]
        with open_cluster(address, None) as cluster:
            until(lambda: len(cluster.lanes()) == 2)
            assert len(cluster.timing_lanes()) == 1

        with ThreadPoolExecutor(1) as thread:
            keywords = {"baseline": "old", "scheduler": address, "backend": "builtin"}
            checking = thread.submit(litegauge.check, "new", **keywords)
            until(lambda: list((tmp_path / "victim").glob("litegauge-*")))  # It has begun a task.
            victim.kill()
            rows = checking.result(timeout=120).models
    assert [(row.status, row.macs, row.change.model) for row in rows] == [
        ("passed", 4, "same"),
        ("passed", 9, "same"),
    ]
    assert all(row.median_ns for row in rows)


def test_without_dask_it_says_what_to_install(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    outcome = cli("check", "sample:dscnn", "--scheduler", "unused")
    assert outcome.code == 2
    assert "litegauge[dask]" in outcome.err
