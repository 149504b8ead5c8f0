"""What litegauge itself costs: start-up, overhead on the latency, and memory."""

import hashlib
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from _common import LITEGAUGE, chosen, interleaved, machine_state, model, peak_bytes, report

from litegauge import Model, bench
from litegauge.model.builder.builder import Builder
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import open_session
from litegauge.tensors.feed import Feed

BARE = """
import sys
from ai_edge_litert.interpreter import Interpreter
interpreter = Interpreter(sys.argv[1])
interpreter.allocate_tensors()
for _ in range(50):
    interpreter.invoke()
"""


def wall_time():
    kws = model("kws_ref_model.tflite")
    peer = str(Path(sys.executable).with_name("litert-benchmark"))
    ours, bare, theirs, default, usage = interleaved(
        [LITEGAUGE, "bench", kws, "--runs", "50"],
        [sys.executable, "-c", BARE, kws],
        [peer, "--model", kws, "--num_runs", "50"],
        [LITEGAUGE, "bench", kws],
        [LITEGAUGE, "--help"],
        rounds=15,
    )
    report("bench --runs 50, seconds", ours)
    report("  over litert-benchmark", ours / theirs, at_most=1)
    report("  over a bare script", ours / bare, at_most=2)
    report("default bench, seconds", default, at_most=3)
    report("--help, seconds", usage, at_most=0.15)


def overhead(name, runs, limit):
    """Our median over that of the tightest loop, in pairs that take turns on one CPU."""
    from ai_edge_litert.interpreter import Interpreter

    feed, ratios, clock = Feed(Model(model(name))), [], time.perf_counter_ns
    for _ in range(12):
        interpreter = Interpreter(model(name), num_threads=1)
        interpreter.allocate_tensors()
        interpreter.set_tensor(feed.entry.inputs[0].index, feed.case(0)[0])
        invoke, pairs = interpreter.invoke, []
        with open_session(RuntimeConfig()) as session:
            loaded = session.load(feed.entry)
            loaded.set_inputs(feed.case(0))
            for _ in range(30):
                samples = []
                for _ in range(runs):
                    start = clock()
                    invoke()
                    samples.append(clock() - start)
                pairs.append(np.median(loaded.time(runs, 1)) / np.median(samples))
        ratios.append(statistics.median(pairs))
    report(f"latency of {name} over the tightest loop", statistics.median(ratios), at_most=limit)


def large_model():
    with tempfile.TemporaryDirectory() as folder:
        inspect_large_model(folder)


def inspect_large_model(folder):
    b = Builder()
    x = b.input((1, 8192))
    for layer in range(4):
        x = b.fully_connected(x, np.full((8192, 8192), layer, np.float32))
    path = Path(folder) / "large.tflite"
    b.build(x).save(path)

    def digest():
        state = hashlib.sha256()
        with path.open("rb") as file:
            while block := file.read(2**20):
                state.update(block)

    command = [LITEGAUGE, "inspect", str(path)]
    ours, hashing = interleaved(command, digest, rounds=3)
    report("inspect of a 1 GiB model, seconds more than hashing", ours - hashing, at_most=1)
    report("inspect of a 1 GiB model, peak MB", peak_bytes(command) / 1e6, at_most=200)


def many_runs():
    command = [LITEGAUGE, "bench", model("hello_world_float.tflite"), "--json", "--runs"]
    added = peak_bytes([*command, "1000000"]) - peak_bytes([*command, "10"])
    report("a million runs, added MB", added / 1e6, at_most=100)


def latency():
    if sys.platform == "linux":
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-1:])
    overhead("hello_world_float.tflite", 2000, 1.15)
    overhead("vww_96_int8.tflite", 20, 1.02)


def shared_cpu():
    """How far overload moves the median of a long run, by each clock."""
    rows = {"idle": [], "overloaded": []}
    for state in list(rows) * 3:
        with machine_state(state):
            rows[state] += bench(model("vww_96_int8.tflite"), backend="micro").benchmarks
    idle_ns = statistics.median(row.latency.median_ns for row in rows["idle"])
    wall_ns = statistics.median(row.latency.median_ns for row in rows["overloaded"])
    cpu_ns = statistics.median(row.cpu_latency.median_ns for row in rows["overloaded"])
    report("overloaded median over the idle one, by the wall", wall_ns / idle_ns)
    report("  by CPU time", cpu_ns / idle_ns)


# `latency` comes last, since it leaves this process on one CPU.
PARTS = {each.__name__: each for each in (wall_time, large_model, many_runs, shared_cpu, latency)}

if __name__ == "__main__":
    (parts,) = chosen(PARTS)
    for part in parts:
        PARTS[part]()
