"""Generate result.schema.json from the result classes. `make schema` runs this."""

import json
import operator
from functools import reduce
from pathlib import Path

import msgspec

from litegauge.catalog.kinds import KINDS, result_type

FILE = Path(__file__).with_name("result.schema.json")


def schema() -> dict[str, object]:
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "litegauge result"}
    return head | msgspec.json.schema(reduce(operator.or_, map(result_type, KINDS)))


if __name__ == "__main__":
    FILE.write_text(json.dumps(schema(), indent=1) + "\n", "utf-8")
