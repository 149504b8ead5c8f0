"""How far the estimated latency is from other people's timings of real boards.

It reads ../reference/board-latencies.csv from the folder of models. For a model that is not in
that folder, it takes the table's sum from that file.
"""

import csv
import itertools
import statistics
from collections import defaultdict
from pathlib import Path

from _common import model, report

import litegauge
from litegauge.hardware.cores import CORES
from litegauge.hardware.estimate import HIGH_FACTOR, LOW_FACTOR

MIN_CYCLES = 100_000  # Below this, what the runtime does between ops matters.
COLUMNS = {
    "m4-cmsis": {"target": "cortex-m4-cmsis"},
    "m4-cmsis-size": {"target": "cortex-m4-cmsis", "build": "size"},
    "m4-reference": {"target": "cortex-m4", "build": "release"},
    "m4-reference-checked": {"target": "cortex-m4"},
    "m0plus-cmsis": {"target": "cortex-m0plus-cmsis"},
    "m55-cmsis": {"target": "cortex-m55-cmsis"},
}
FACTORS = {core.name.removeprefix("Cortex-"): core.factor for core in CORES}


def is_at_hand(row):
    return Path(model(row["model"])).is_file()


def table_ms(row):
    if not is_at_hand(row):
        return float(row["predicted_ms"])
    cycles = litegauge.profile(model(row["model"]), **COLUMNS[row["target"]]).estimate.cycles
    return cycles / float(row["mhz"]) / 1000


def report_latencies(rows):
    ratios = defaultdict(list)
    for row in rows:
        is_small = table_ms(row) * float(row["mhz"]) * 1000 < MIN_CYCLES
        group = {"current": row["core"], "fork": row["core"]}.get(row["group"], row["group"])
        if is_small and group == "M4":
            group = "M4, small models"
        estimate_ms = table_ms(row) * FACTORS[row["core"]]
        ratios[group].append(float(row["measured_ms"]) / estimate_ms)
    for group, values in ratios.items():
        inside = sum(LOW_FACTOR <= value <= HIGH_FACTOR for value in values)
        error = statistics.median(abs(1 / value - 1) for value in values)
        print(
            f"{group:18} {inside:3} of {len(values):3} in range; measured over estimated "
            f"{min(values):.2f} to {max(values):.2f}; median error {error:.0%}"
        )


def report_ratios(rows):
    """Check compare's range on each two public models that one study timed on one board."""
    studies = defaultdict(list)
    for row in rows:
        if row["group"] == "current" and is_at_hand(row):
            studies[row["board"], row["target"], row["source"]].append(row)
    held = []
    for study in studies.values():
        for a, b in itertools.combinations(study, 2):
            options = {"clock": f"{a['mhz']}MHz", **COLUMNS[a["target"]]}
            found = litegauge.compare(model(a["model"]), model(b["model"]), **options)
            measured = float(b["measured_ms"]) / float(a["measured_ms"])
            held.append(found.ratio_low <= measured <= found.ratio_high)
    report(f"compare: measured ratios inside its range, of {len(held)}", sum(held))


if __name__ == "__main__":
    with Path(model("../reference/board-latencies.csv")).open(encoding="utf-8") as file:
        timings = [row for row in csv.DictReader(file) if row["op"] == "whole model"]
    report_latencies(timings)
    report_ratios(timings)
