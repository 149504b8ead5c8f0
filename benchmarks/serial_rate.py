"""How much of a serial line's rate is payload, on the tests' simulated board.

Its line runs at 115,200 baud. The slow adapter holds back each reply for 16 ms, as FTDI's do.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from _common import report, seconds

from litegauge.model.entry import select
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import open_session
from litegauge.testing import Builder

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from rig.board import Rig, build_library
from rig.switches import Switches

BAUD = 115_200
BYTES_PER_SECOND = BAUD / 10  # With the start and stop bits.
COUNT = 12_000  # Floats. They take about as much as a keyword-spotting model.


def measure(port, adapter):
    b = Builder()
    model = b.build(b.input((COUNT,)) + np.random.default_rng(0).random(COUNT, np.float32))
    with open_session(RuntimeConfig.of({"port": port, "baud": BAUD})) as session:
        session.ready()
        loaded = []
        up = model.size_bytes / seconds(lambda: loaded.append(session.load(select(model))))
        loaded[0].time(1)
        down = 4 * COUNT / seconds(loaded[0].outputs)
    report(f"model sent, over the line's rate, {adapter}", up / BYTES_PER_SECOND, at_least=0.85)
    report(f"outputs read, over the line's rate, {adapter}", down / BYTES_PER_SECOND, at_least=0.85)


if __name__ == "__main__":  # The board's process imports this file too.
    with tempfile.TemporaryDirectory() as folder:
        library = build_library(folder)
        for adapter, delay in (("direct", 0.0), ("slow adapter", 0.016)):
            rig = Rig(library, Path(folder) / adapter, Switches(baud=BAUD, reply_seconds=delay))
            try:
                measure(rig.port, adapter)
            finally:
                rig.close()
