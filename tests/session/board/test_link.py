"""Ports that cannot be used, and lines that are hard to use."""

import errno
import os
import socket
import threading
from types import SimpleNamespace

import models
import pytest
import serial
from serial.tools import list_ports

import litegauge
from litegauge.model.entry import select
from litegauge.session.board import device, frames, link


@pytest.fixture
def pty(monkeypatch):
    """A port, and the file at its other end."""
    if not hasattr(os, "openpty"):
        pytest.skip("there are no pseudo-terminals here")
    monkeypatch.setattr(device, "_devices", {})  # The system gives one name to one after another.
    ours, theirs = os.openpty()
    with os.fdopen(ours, "r+b", buffering=0) as other_end, os.fdopen(theirs):
        yield os.ttyname(theirs), other_end


def answer_once(receive, send, reply):
    """Wait on a thread for the first request, and send `reply(request)`."""

    def answer():
        receiver = frames.Receiver()
        while not receiver.frames:
            receiver.feed(receive(64))
        send(reply(receiver.frames[0]))

    threading.Thread(target=answer, daemon=True).start()


def test_a_silent_port_advises_flashing_and_quotes_what_it_heard(pty, cli, monkeypatch):
    assert link.SILENCE_SECONDS < 15
    monkeypatch.setattr(link, "SILENCE_SECONDS", 0.5)
    name, other_end = pty
    answer_once(other_end.read, other_end.write, lambda _: b"Blink is running\r\n")
    outcome = cli("bench", "sample:dscnn", "--port", name)
    assert outcome.code == 3
    assert f"no runner answers on {name}; it printed: Blink is running" in outcome.err
    assert "litegauge firmware" in outcome.err


def test_a_silent_port_is_awaited_once_for_all_models(pty, cli, monkeypatch):
    waits = []

    def never_answered(_, seconds):
        waits.append(seconds)
        raise link.Silent

    monkeypatch.setattr(link.Link, "_greet_within", never_answered)
    monkeypatch.setattr(link, "_AFTER_SILENCE_SECONDS", 60)
    assert cli("bench", "sample:dscnn", "sample:dscnn-float", "--port", pty[0]).code == 3
    assert len(waits) == 2
    assert sum(waits) < 11


def test_a_port_that_echoes_is_silent(monkeypatch):
    monkeypatch.setattr(link, "SILENCE_SECONDS", 0.2)
    with pytest.raises(litegauge.RunError, match="no runner answers"):
        litegauge.run(models.dense(), port="loop://")


def test_another_version_says_to_flash_again(pty):
    def refusal(request):
        return frames.encode(frames.Frame(frames.Kind.REFUSED, request.sequence, version=9))

    name, other_end = pty
    answer_once(other_end.read, other_end.write, refusal)
    with pytest.raises(litegauge.RunError, match=r"(?s)version 9 .* flash it again"):
        litegauge.run(models.dense(), port=name)


def test_a_missing_port_lists_those_there_are(cli, tmp_path, monkeypatch):
    found = SimpleNamespace(device="/dev/ttyACM1", description="Nano 33 BLE")
    monkeypatch.setattr(list_ports, "comports", lambda: [found])
    outcome = cli("run", "sample:dscnn", "--port", tmp_path / "tty")
    assert outcome.code == 2
    assert "there is no serial port" in outcome.err
    assert "/dev/ttyACM1 (Nano 33 BLE)" in outcome.err


def test_a_busy_port(pty):
    with serial.Serial(pty[0], exclusive=True), pytest.raises(litegauge.UsageError, match="busy"):
        litegauge.run(models.dense(), port=pty[0])


def test_a_forbidden_port(monkeypatch, tmp_path):
    def forbid(*_, **__):  # No file's mode would stop the superuser.
        raise serial.SerialException(errno.EACCES, "could not open port")

    monkeypatch.setattr(serial, "serial_for_url", forbid)
    with pytest.raises(litegauge.UsageError, match=r"(?s)no permission.*dialout"):
        litegauge.run(models.dense(), port=tmp_path / "tty")


def test_what_is_no_port(tmp_path):
    (tmp_path / "notes.txt").write_text("text")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        closed = f"socket://127.0.0.1:{unused.getsockname()[1]}"
        for name in (tmp_path / "notes.txt", tmp_path, "telepathy://board", closed):
            with pytest.raises(litegauge.UsageError, match=r"cannot open .* as a serial port"):
                litegauge.run(models.dense(), port=name)


def test_the_port_is_free_again_after_a_command(port):
    litegauge.run(models.dense(), port=port)
    with serial.serial_for_url(port, exclusive=True) as again:
        assert again.is_open


def test_a_board_that_takes_only_64_bytes_at_a_time(rig, connect, monkeypatch):
    monkeypatch.setattr(link, "_FIRST_PATIENCE", 0.005)
    board = rig(is_slow_reader=True)
    assert len(connect(board.port).load(select(models.dense())).time(1)) == 1


def test_a_board_far_slower_than_its_baud_is_waited_for(rig, connect, monkeypatch):
    monkeypatch.setattr(link, "_MAX_PATIENCE", 0.2)
    session = connect(rig(baud=9600).port, baud=921_600)
    session.ready()
    monkeypatch.setattr(link, "SILENCE_SECONDS", 1.8)  # Its backlog of tries takes longer.
    assert len(session.load(select(models.dense(20))).time(1)) == 1


def test_frames_add_little_to_a_model(rig, connect):
    board = rig()
    entry = select(models.dense(128))
    connect(board.port).load(entry)
    assert board.counts.received_bytes < 1.05 * entry.model.size_bytes
