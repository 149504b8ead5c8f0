"""Read the tables that ship in `data/`. docs/figures.md says how each was measured."""

import csv
from pathlib import Path


def read_table(name: str) -> list[dict[str, str]]:
    """The rows of a CSV file, each by the names in its header."""
    path = Path(__file__).with_name("data") / name
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
