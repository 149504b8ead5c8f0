import numpy as np

from litegauge.compat.benchmark_model.op_tables import ProfiledOp, profile_lines

OPS = [
    ProfiledOp("ADD", "[a]:0", np.array([1_000_000, 1_000_000])),
    ProfiledOp("=EVIL", "[b, c]:1", np.array([2_000_000, 4_000_000])),
]
RULE = "=" * 30


def test_the_csv_form():
    header = "node type, first, avg_ms, %, cdf%, mem KB, times called, name"
    assert list(profile_lines(OPS, as_csv=True)) == [
        f"{RULE} Run Order {RULE}",
        header,
        "ADD, 1, 1, 25%, 25%, 0, 1, [a]:0",
        "'=EVIL, 2, 3, 75%, 100%, 0, 1, [b\t c]:1",
        "",
        f"{RULE} Top by Computation Time {RULE}",
        header,
        "'=EVIL, 2, 3, 75%, 75%, 0, 1, [b\t c]:1",
        "ADD, 1, 1, 25%, 100%, 0, 1, [a]:0",
        "",
        "Number of nodes executed: 2",
        f"{RULE} Summary by node type {RULE}",
        "node type, count, avg_ms, avg %, cdf %, mem KB, times called",
        "'=EVIL, 1, 3, 75%, 75%, 0, 1",
        "ADD, 1, 1, 25%, 100%, 0, 1",
        "",
        "Timings (microseconds): count=2 first=3000 curr=5000 min=3000 max=5000 avg=4000 std=1000",
        "Memory (bytes): count=0",
        "2 nodes observed",
        "",
        "",
    ]


def test_a_percent_sign_stands_outside_its_columns_width():
    _, header, row, *_ = profile_lines(OPS, as_csv=False)
    assert header.split("\t")[4:6] == ["     [%]", "  [cdf%]"]
    assert row.split("\t")[4:6] == ["  25.000%", "  25.000%"]
