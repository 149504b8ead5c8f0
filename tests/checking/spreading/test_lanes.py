import pickle
import shutil
import threading
import time
from concurrent.futures import Executor, Future, ThreadPoolExecutor

import models
import numpy as np
import pytest

import litegauge
from litegauge.checking import command
from litegauge.checking.result import CheckedModel, updated
from litegauge.checking.spreading.lanes import LaneLost, run_here, run_stage
from litegauge.checking.spreading.parcel import Parcel
from litegauge.checking.stages import examine
from litegauge.checking.task import make_tasks

MODEL = bytes(models.dense())


@pytest.mark.parametrize("has_executor", [False, True])
def test_jobs_bound_the_work_and_a_timing_runs_alone(monkeypatch, has_executor):
    running = []
    seen = []
    three_at_once = threading.Barrier(3, timeout=30)

    def recorded(kind, pause):
        def stage(row, task):
            running.append(kind)
            pause()
            seen.append(list(running))
            pause()
            running.remove(kind)
            return updated(row, runs=True)

        return stage

    monkeypatch.setattr(command, "examine", recorded("other", three_at_once.wait))
    monkeypatch.setattr(command, "take_times", recorded("timing", lambda: time.sleep(0.005)))
    with ThreadPoolExecutor(8) as executor:
        litegauge.check([MODEL] * 9, jobs=3, executor=executor if has_executor else None)
    assert seen == [["other"] * 3] * 9 + [["timing"]] * 9


def test_a_task_that_the_executor_loses_is_one_error():
    class LosesTheFirst(Executor):
        count = 0

        def submit(self, work):
            self.count += 1
            future = Future()
            if self.count == 1:
                future.set_exception(ConnectionResetError("the worker died"))
            else:
                future.set_result(pickle.loads(pickle.dumps(work))())
            return future

    cases = (np.full((1, 8), value, np.float32) for value in range(3))
    result = litegauge.check(
        [MODEL] * 2, jobs=1, executor=LosesTheFirst(), inputs=cases, backend="builtin"
    )
    assert [(row.status, row.exit_code) for row in result.models] == [("error", 3), ("passed", 0)]
    assert "the worker died" in result.models[0].errors[0].message
    assert result.models[1].fingerprint.cases == 3


def test_the_model_of_a_lost_lane_goes_to_another():
    def lost(*_):
        raise LaneLost("gone")

    tasks = make_tasks({"m": MODEL}, None, [], {})
    for lanes, status in (([lost, run_here], "passed"), ([lost] * 3, "error")):
        rows = {"m": CheckedModel(name="m")}
        rounds = iter([lane] for lane in lanes)
        run_stage("", lambda row, _: updated(row, runs=True), tasks, rows, rounds.__next__)
        assert (rows["m"].status, rows["m"].runs) == (status, status == "passed")


def test_a_parcel_needs_none_of_the_senders_files(folder):
    contents = {
        "m.tflite": models.linear(np.eye(2)),
        "read.py": b"import numpy\ndef read(path): return numpy.loadtxt(path, 'f')",
        "val/cat/1.dat": b"1 0",
        "val/dog/2.dat": b"0 1",
        "val/dog/3.dat": b"1 0",
        "val/notes.md": b"stray",
        "classes.txt": b"cat\ndog",
    }
    home = folder("home", contents)
    keywords = {
        "inputs": home / "val",
        "classes": home / "classes.txt",
        "preprocess": f"{home / 'read.py'}:read",
        "min_accuracy": "50%",
        "backend": "builtin",
    }
    (task,) = make_tasks({"m": home / "m.tflite"}, None, [], keywords)
    sent = pickle.dumps(Parcel(examine, CheckedModel(name="m"), task))
    shutil.rmtree(home)
    row = pickle.loads(sent)()
    assert (row.status, row.accuracy) == ("passed", 2 / 3)
    stray = str(home / "val/notes.md").removeprefix(home.drive)
    assert f"stray file: {stray}." in row.warnings[0].message
