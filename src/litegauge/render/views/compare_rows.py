"""The view of `compare` for saved results of several rows: the tally, then a line for each row."""

from collections import Counter
from collections.abc import Iterator, Sequence

from litegauge.render.blocks import Block, Cut, Fact, Table, Text, facts_if_any
from litegauge.timing.compare.result import BenchmarkChange, CompareResult
from litegauge.units import counted, duration

_TOP_ROWS = 40
_VERDICT_WORDS = {
    "slower": "slower",
    "faster": "faster",
    "same": "the same",
    "inconclusive": "inconclusive",
}


def blocks(result: CompareResult) -> Iterator[Block]:
    """Yield all but the verdict of the gate."""
    yield _tally(result.benchmarks)
    yield _table(result.benchmarks)
    yield from facts_if_any(_facts(result))


def _tally(rows: Sequence[BenchmarkChange]) -> Text:
    counts = Counter[str](row.verdict for row in rows)
    parts = [f"{counts[key]:,} {words}" for key, words in _VERDICT_WORDS.items() if counts[key]]
    sentence = f"B against A in {counted(len(rows), 'benchmark')}: {', '.join(parts)}."
    return Text(sentence, "bad" if counts["slower"] else "lead")


def _table(rows: Sequence[BenchmarkChange]) -> Table:
    headers = ("model", "backend", "A", "B", "change", "interval", "verdict")
    # The slower rows matter most, and then the other clear changes.
    weights = [(row.verdict == "slower") + (row.verdict in ("slower", "faster")) for row in rows]
    cut = Cut("benchmark", _TOP_ROWS, weights, [row.name for row in rows])
    return Table(headers, "nwrrrrl", [_cells(row) for row in rows], cut)


def _cells(row: BenchmarkChange) -> tuple[str, ...]:
    return (
        row.name.removesuffix(".tflite"),
        " to ".join(dict.fromkeys((row.a.label, row.b.label))),
        duration(row.a.median_ns),
        duration(row.b.median_ns),
        f"{row.ratio - 1:+.1%}",
        f"{row.ratio_low - 1:+.0%} to {row.ratio_high - 1:+.0%}",
        row.verdict,
    )


def _facts(result: CompareResult) -> Iterator[Fact]:
    if result.only_in_a:
        yield "missing from B", ", ".join(result.only_in_a)
    if result.only_in_b:
        yield "new in B", ", ".join(result.only_in_b)
    if result.confidence is not None:
        yield "intervals", f"{result.confidence:.0%} confidence for all rows together"
