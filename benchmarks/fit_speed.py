"""How long fit takes on MLPerf Tiny, and how its time grows with the number of ops."""

from functools import partial

import numpy as np
from _common import LITEGAUGE, interleaved, model, report

import litegauge
from litegauge.model.builder.builder import Builder

MLPERF_TINY = (
    "ad01_int8",
    "kws_ref_model",
    "pretrainedResnet_quant",
    "str_ww_ref_model",
    "vww_96_int8",
)


def chain(ops):
    """Each tensor dies at the next op, and every second op asks for scratch buffers."""
    b = Builder()
    x = b.input((1, 4, 4, 4), "int8", scale=0.05)
    for _ in range(ops // 2):
        x = b.relu(b.conv_2d(x, np.full((4, 3, 3, 4), 0.03)))
    return bytes(b.build(x))


def hourglass(ops):
    """The first half's tensors all wait for the second half, which is the planner's worst case."""
    b = Builder()
    kept = [b.input((1, 16))]
    for _ in range(ops // 2):
        kept.append(b.tanh(kept[-1]))
    x = kept.pop()
    while kept:
        x = x + kept.pop()
    return bytes(b.build(x))


if __name__ == "__main__":
    for name in MLPERF_TINY:
        command = [LITEGAUGE, "fit", model(f"{name}.tflite")]
        plain, for_board = interleaved(command, [*command, "--board", "nano33ble"], rounds=3)
        report(f"fit {name}, seconds", plain, at_most=2)
        report("  with --board", for_board, at_most=1)
    for build in (chain, hourglass):
        models = build(500), build(5000)
        for no_run in (False, True):
            works = (partial(litegauge.fit, each, no_run=no_run) for each in models)
            small, large = interleaved(*works, rounds=3)
            what = f"{build.__name__}{', not run' * no_run}: 5,000 ops over 500"
            report(what, large / small, at_most=15)
