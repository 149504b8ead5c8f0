"""How small a change compare finds, and how often it cries wolf. This takes about 25 minutes."""

import time

import numpy as np
from _common import STATES, chosen, machine_state, report

import litegauge
from litegauge.testing import Builder

LAYERS = 200
EXTRA_LAYERS = {"0%": 0, "2%": 4, "1%": 2, "0.5%": 1}  # By the true change.


def tower(layers):
    """Equal layers, so that the true ratio of two towers is that of their heights."""
    b = Builder()
    x = b.input((1, 8, 8, 16))
    weights = np.random.default_rng(0).normal(size=(16, 3, 3, 16)) / 12
    for _ in range(layers):
        x = b.conv_2d(x, weights)
    return b.build(x)


def report_errors(name, ratios, truth):
    errors = 100 * np.abs(np.array(ratios) - truth)
    report(f"{name} median error, %", np.median(errors))
    report(f"{name} worst error, %", max(errors))
    return errors


def one_after_the_other(state, count=20):
    """Two means of a second each, as users of benchmark_model take them, of the same model."""
    ratios = []
    for _ in range(count):
        a, b = litegauge.bench([tower(LAYERS), tower(LAYERS)], min_time=1, processes=1).benchmarks
        ratios.append(b.latency.mean_ns / a.latency.mean_ns)
    name = f"{state}, one after the other:"
    errors = report_errors(name, ratios, 1)
    report(f"{name} off by over 1%, of {count}", sum(errors > 1))


def trial(state, change):
    extra = EXTRA_LAYERS[change]
    count = 10 if extra else 20
    a, b, truth = tower(LAYERS), tower(LAYERS + extra), 1 + extra / LAYERS
    # Under the default threshold, a change of less than 1% is rightly called the same.
    threshold = "0.1%" if change in ("1%", "0.5%") else "1%"
    results, times = [], []
    for _ in range(count):
        start = time.perf_counter()
        results.append(litegauge.compare(a, b, threshold=threshold))
        times.append(time.perf_counter() - start)
    name = f"{state}, true change {change}:"
    has_a_core = state != "overloaded"
    verdicts = [result.verdict for result in results]
    if extra:
        least = 9 if has_a_core or change == "2%" else None
        report(f"{name} called slower, of {count}", verdicts.count("slower"), at_least=least)
    else:
        alarms = verdicts.count("faster") + verdicts.count("slower")
        report(f"{name} false alarms, of {count}", alarms, at_most=1)
    is_timed = state == "idle" and change == "2%"
    report(f"{name} median time, s", np.median(times), at_most=4 if is_timed else None)
    report(f"{name} longest, s", max(times), at_most=10 if has_a_core else None)
    report_errors(name, [result.ratio for result in results], truth)


states, parts = chosen(STATES, [*EXTRA_LAYERS, "usual"])
for state in states:
    with machine_state(state):
        for part in parts:
            if part == "usual":
                one_after_the_other(state)
            else:
                trial(state, part)
