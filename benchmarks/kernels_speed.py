"""How many cases `kernels` checks in a second, and whether its memory grows with them."""

import json
import subprocess
import time

from _common import LITEGAUGE, peak_bytes, report

for backend in ("xnnpack", "micro"):
    # The whole command, with its start-up and the shrinking of what it finds.
    start = time.perf_counter()
    done = subprocess.run(
        [LITEGAUGE, "kernels", "--backend", backend, "--json"], capture_output=True
    )
    rate = json.loads(done.stdout)["cases"] / (time.perf_counter() - start)
    report(f"cases a second, reference and {backend}", rate, at_least=100)

for backend in ("xnnpack", "micro"):
    command = [LITEGAUGE, "kernels", "--backend", backend, "--op", "conv_2d,softmax,pad", "--cases"]
    few, many = (peak_bytes([*command, cases]) for cases in ("100", "1000"))
    report(f"peak memory for ten times the cases, over that, {backend}", many / few, at_most=1.1)
