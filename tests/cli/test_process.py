"""The program loses no work when its reader leaves or its terminal hangs up."""

import os
import signal
import subprocess
import sys

import models
import pytest
from support import COMMAND, needs_linux, until

import litegauge

# The model's dynamic shape gives a warning, so that standard error is written too.
BENCH = ("bench", "--runs", "2", "--save", "result.json", "--max-median")


@pytest.fixture
def model(saved):
    return saved(models.any_length())


@pytest.mark.parametrize(("budget", "code"), [("10s", 0), ("1ns", 1)])
def test_a_pipe_without_a_reader_costs_neither_file_nor_code(model, tmp_path, budget, code):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*COMMAND, *BENCH, budget, model]
    done = subprocess.run(command, stdout=writer, stderr=writer, cwd=tmp_path)
    os.close(writer)
    assert done.returncode == code
    assert litegauge.load(tmp_path / "result.json").exit_code == code


@needs_linux
@pytest.mark.parametrize("closing", [">&-", "--json >&-", "<&- >&- 2>&-"])
def test_closed_streams_cost_neither_file_nor_code(model, tmp_path, closing):
    command = ["sh", "-c", f'"$@" {closing}', "sh", *COMMAND, *BENCH, "1ns", model]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    assert litegauge.load(tmp_path / "result.json").exit_code == 1


@needs_linux
def test_a_full_standard_output_is_an_error_after_saving(model, tmp_path):
    command = ["sh", "-c", '"$@" >/dev/full', "sh", *COMMAND, *BENCH, "10s", model]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (2, "error: [Errno 28] No space left on device\n")
    assert litegauge.load(tmp_path / "result.json").exit_code == 0


def start_long_run(model, folder, hangup):
    folder.mkdir()
    command = [*COMMAND, "run", model, "--cases", "1000000", "-o", folder / "out.npz"]
    process = subprocess.Popen(
        command,
        env=os.environ | {"TMPDIR": str(folder)},
        preexec_fn=lambda: signal.signal(signal.SIGHUP, hangup),
    )
    until(lambda: list(folder.glob(".*.part")))
    return process


@needs_linux
@pytest.mark.parametrize("name", ["SIGHUP", "SIGTERM"])
def test_an_ending_signal_leaves_no_file(model, tmp_path, name):
    number = signal.Signals[name]
    process = start_long_run(model, tmp_path / "out", signal.SIG_DFL)
    process.send_signal(number)
    assert process.wait() == 128 + number
    assert list((tmp_path / "out").iterdir()) == []


DROPS_THE_FIRST_SIGNAL = """
import signal, time
from litegauge.cli.process import unwinding_on_signals

with unwinding_on_signals():
    try:
        signal.raise_signal(signal.SIGTERM)
    except BaseException:
        pass
    time.sleep(20)
"""


@needs_linux
def test_a_signal_whose_exception_is_dropped_still_ends_the_program():
    outcome = subprocess.run([sys.executable, "-c", DROPS_THE_FIRST_SIGNAL], check=False)
    assert outcome.returncode == 128 + signal.SIGTERM


@needs_linux
def test_a_hangup_stays_ignored_under_nohup(model, tmp_path):
    process = start_long_run(model, tmp_path / "out", signal.SIG_IGN)
    process.send_signal(signal.SIGHUP)
    with pytest.raises(subprocess.TimeoutExpired):
        process.wait(0.3)
    process.terminate()
    assert process.wait() == 128 + signal.SIGTERM
