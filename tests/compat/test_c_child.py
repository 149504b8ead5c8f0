"""The protocol as libraries that are already built speak it, written out without the C source."""

import json
import socket
import struct
import subprocess
import sys

import models
import pytest
from compat.helpers import QUICK

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the C API needs POSIX")


def call(mode, earlier, *arguments):
    """Return the child's events, and the payload of each that has one."""
    script = "from litegauge.compat.c_child import main; main()"
    command = [sys.executable, "-c", script, mode, json.dumps(earlier), *arguments]
    link, child_end = socket.socketpair()
    with child_end:
        child = subprocess.Popen(command, stdin=child_end)
    events = b""
    payloads = {}
    with child, link, link.makefile("rb") as stream:
        while event := stream.read(1):
            events += event
            if event == b"p":
                (length,) = struct.unpack("@I", stream.read(4))
                payloads["flags"] = json.loads(stream.read(length))
            if event == b"E":
                payloads["results"] = stream.read(200)
            if event not in b"01":
                link.sendall(b"\0")
    return events, payloads


@pytest.mark.parametrize(
    ("mode", "expected"), [("init", b"p0"), ("batch", b"psE0"), ("step", b"pswewererererereE0")]
)
def test_the_events_of_each_mode(saved, mode, expected):
    graph = str(saved(models.dense(64)))
    events, payloads = call(mode, {"graph": graph, "num_runs": 9}, "--num_runs=5", *QUICK[1:])
    assert events == expected
    assert payloads["flags"] == {
        "graph": graph,
        "num_runs": 5,
        "min_secs": 0,
        "warmup_runs": 2,
        "warmup_min_secs": 0,
    }
    if mode != "init":
        words = struct.unpack("@25q", payloads["results"])
        regular_runs, warmup_runs, input_bytes = words[5], words[16], words[23]
        assert (regular_runs, warmup_runs, input_bytes) == (5, 2, 256)


def test_a_failure_is_the_last_event():
    assert call("batch", {}, "--num_runs=x")[0] == b"1"
    assert call("batch", {})[0] == b"p1"
