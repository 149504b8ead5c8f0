"""How small a change compare finds, and how often it cries wolf. This takes about 15 minutes."""

import time

import numpy as np
from _common import machine_states, report

import litegauge
from litegauge.testing import Builder

LAYERS = 200


def tower(layers):
    """Equal layers, so that the true ratio of two towers is that of their heights."""
    b = Builder()
    x = b.input((1, 8, 8, 16))
    weights = np.random.default_rng(0).normal(size=(16, 3, 3, 16)) / 12
    for _ in range(layers):
        x = b.conv_2d(x, weights)
    return b.build(x)


def one_after_the_other(a, b):
    """Two means of a second each, as users of benchmark_model take them."""
    rows = litegauge.bench([a, b], min_time=1, processes=1).benchmarks
    return rows[1].latency.mean_ns / rows[0].latency.mean_ns


def trial(state, extra, count):
    a, b, truth = tower(LAYERS), tower(LAYERS + extra), 1 + extra / LAYERS
    results, times = [], []
    for _ in range(count):
        start = time.perf_counter()
        # Under the default threshold, a change of less than 1% is rightly called the same.
        results.append(litegauge.compare(a, b, threshold="1%" if extra in (0, 4) else "0.1%"))
        times.append(time.perf_counter() - start)
    name = f"{state}, true change {truth - 1:.1%}:"
    if extra:
        found = sum(result.verdict == "slower" for result in results)
        report(f"{name} called slower, of {count}", found, at_least=9 if extra == 4 else None)
    else:
        alarms = sum(result.verdict in ("faster", "slower") for result in results)
        report(f"{name} false alarms, of {count}", alarms, at_most=1)
    report(f"{name} longest, s", max(times), at_most=10)
    errors = [100 * abs(result.ratio - truth) for result in results]
    report(f"{name} median error, %", np.median(errors))
    report(f"{name} worst error, %", max(errors))
    if not extra:
        plain = [100 * abs(one_after_the_other(a, b) - truth) for _ in range(count)]
        report(
            f"{state}, one after the other: off by over 1%, of {count}", sum(e > 1 for e in plain)
        )
        report(f"{state}, one after the other: median error, %", np.median(plain))
        report(f"{state}, one after the other: worst error, %", max(plain))


for state in machine_states():
    for extra, count in ((0, 20), (4, 10), (2, 10), (1, 10)):
        trial(state, extra, count)
