"""profile's shares against TFLite Micro's own profiler, its sums, and its cost."""

import csv
from pathlib import Path

import numpy as np
from _common import LITEGAUGE, STATES, chosen, interleaved, machine_state, model, report, seconds

import litegauge
from litegauge.testing import Builder

BACKENDS = ("micro", "builtin", "xnnpack")
CONVOLUTIONAL = ("kws_ref_model", "vww_96_int8", "pretrainedResnet_quant", "str_ww_ref_model")


def chain(layers):
    b = Builder()
    x = b.input((1, 64))
    for layer in range(layers):
        x = b.fully_connected(x, np.random.default_rng(layer).normal(size=(64, 64)) / 8)
    return b.build(x)


def shares(state):
    path = Path(model("../reference/micro-op-shares.csv"))
    if not path.exists():
        return
    truth = {}
    for row in csv.DictReader(path.read_text().splitlines()):
        truth.setdefault(row["model"], []).append(float(row["share"]))
    gaps = []
    for name, expected in truth.items():
        rows = litegauge.profile(model(name), backend="micro").operators
        gaps += [100 * abs(row.share - share) for row, share in zip(rows, expected, strict=True)]
    limit = 1.5 if state == "idle" else 3
    report(f"{state}: largest gap from micro's own shares, points", max(gaps), at_most=limit)


def sums(state):
    for backend in BACKENDS:
        found = [litegauge.profile(model(f"{n}.tflite"), backend=backend) for n in CONVOLUTIONAL]
        gap = max(100 * abs(each.sum_ns / each.total_ns - 1) for each in found)
        report(f"{state}: largest gap of sum from whole on {backend}, %", gap, at_most=7)


def cost(state):
    limit = None if state == "overloaded" else 5
    for backend in BACKENDS:
        command = [LITEGAUGE, "profile", model("vww_96_int8.tflite"), "--backend", backend]
        report(f"{state}: profile of vww_96_int8 on {backend}, s", seconds(command), at_most=limit)


def growth(state):
    if state == "idle":
        works = [lambda m=m: litegauge.profile(m, runs=20) for m in (chain(200), chain(2000))]
        small, large = interleaved(*works, rounds=3)
        report("cost of 2,000 ops over 200", large / small, at_most=12)


PARTS = {each.__name__: each for each in (shares, sums, cost, growth)}

states, parts = chosen(STATES, PARTS)
for state in states:
    with machine_state(state):
        for part in parts:
            PARTS[part](state)
