"""The section of `run` that gives its answer: each output's top classes, or its real values."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from msgspec import structs

from litegauge.execution.run.result import ClassScore, ClassTotal, Preview, PreviewRow
from litegauge.render.blocks import Block, Cut, Table, Text
from litegauge.units import counted

_TOP_ROWS = 20  # Of all outputs together.
_MIN_ROWS = 4  # Of each.
_TOP_TOTALS = 12
_RUNNERS_UP = 2
_VALUES_OF_CUT_ROW = 8


def section(previews: Sequence[Preview]) -> Iterator[Block]:
    """Yield tables for the outputs with classes or several cases, then one for the others."""
    max_rows = max(_TOP_ROWS // len(previews), _MIN_ROWS)
    plain = []
    for preview in previews:
        title = Text(f"Output {preview.name}", "heading")
        if preview.row_count == 1 and not (preview.class_source and preview.rows[0].top):
            plain.append(preview)
        elif preview.rows:
            yield from [title] if len(previews) > 1 else []
            yield from _output_blocks(preview, max_rows)
    if plain:
        rows = [(each.name, _values(each.rows[0]), _highest(each.rows[0])) for each in plain]
        cut = Cut("output", names=[each.name for each in plain])
        yield _table(("output", "real values", "highest"), "wwl", rows, cut)


def finding(preview: Preview) -> str:
    """Sum up an output in the words that open a sentence."""
    if preview.totals and preview.row_count > 1:
        return _commonest_class([(f"'{each.name}'", each.wins) for each in preview.totals], preview)
    first = preview.rows[0] if preview.rows else None
    if first and first.top and preview.row_count == 1:
        top = first.top[0]
        if top.name:
            return f"The top class is '{top.name}', with a score of {_score(top.score)}"
        if first.value_count > 1:
            return f"The highest value of output '{preview.name}' is {_highest(first)}"
    if _holds_rows_of_scores(preview):
        wins = Counter(f"index {row.top[0].index}" for row in preview.rows)
        return _commonest_class(wins.most_common(), preview)
    if preview.min is None:
        start = _values(first) if first else "none"
        return f"The first values of output '{preview.name}' are {start}"
    if preview.min == preview.max:
        return f"Output '{preview.name}' is {value_text(preview.max)}"
    span = f"{value_text(preview.min)} to {value_text(preview.max)}"
    return f"Output '{preview.name}' ranges from {span}"


def _commonest_class(wins: Sequence[tuple[str, int]], preview: Preview) -> str:
    """`wins` has each class with how often it was on top, the commonest first."""
    name, most = wins[0]
    times = f"{most:,} of {preview.row_count:,} times"
    tied = sum(count == most for _, count in wins)
    if tied > 1:
        return f"The top class varies: {tied:,} classes are each on top {times}"
    return f"The commonest top class is {name} ({times})"


def _holds_rows_of_scores(preview: Preview) -> bool:
    """Whether the result has all of an output's rows, and each has several scores."""
    has_all_rows = len(preview.rows) == preview.row_count > 1
    return has_all_rows and all(len(row.top) > 1 for row in preview.rows)


def value_text(value: float | str | None) -> str:
    """Write one of an output's values."""
    if value is None:
        return ""
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def values_text(first: Sequence[float | str], count: int, shown_if_cut: int) -> str:
    """Write all `count` values if `first` has them all, as for a small classifier; else a few."""
    values = first if len(first) == count else [*first[:shown_if_cut], "..."]
    return " ".join(map(value_text, values))


def _output_blocks(preview: Preview, max_rows: int) -> Iterator[Block]:
    if preview.row_count == 1:
        scores = [(each.name or "", _score(each.score)) for each in preview.rows[0].top]
        yield Table(("class", "score"), "wr", scores)
        return
    rows = preview.rows
    named_case = None
    is_long = preview.row_count > max_rows
    has_classes = any(row.top and row.top[0].name for row in rows)
    if is_long and has_classes and any(len(row.top) > 1 for row in rows):
        yield _totals(preview.totals)
    elif is_long and preview.max_case is not None and not _holds_rows_of_scores(preview):
        named_case = preview.max_case
        yield Text(_peak(preview, named_case))
    table = _class_table(rows) if has_classes else _value_table(rows)
    top = max(max_rows // 2, _MIN_ROWS) if is_long else max_rows
    weights = [row.case == named_case for row in rows]
    yield structs.replace(table, cut=Cut("row", top, weights))
    if len(rows) < preview.row_count:
        kept = f"Only the first {len(rows):,} of {preview.row_count:,} rows are kept"
        yield Text(f"{kept}; -o FILE writes all.", "quiet")


def _totals(totals: Sequence[ClassTotal]) -> Table:
    rows = [(each.name, f"{each.wins:,}", _score(each.best_score)) for each in totals]

    def wins(left_out: Sequence[int]) -> str:
        return f"on top {counted(sum(totals[row].wins for row in left_out), 'time')}"

    cut = Cut("class", _TOP_TOTALS, summary=wins, plural="classes")
    return Table(("class", "times on top", "best score"), "wrr", rows, cut)


def _peak(preview: Preview, max_case: int) -> str:
    file = f" ({preview.max_file})" if preview.max_file else ""
    return f"The highest value is {_score(preview.max)}, in case {max_case + 1:,}{file}."


def _class_table(rows: Sequence[PreviewRow]) -> Table:
    cells = []
    for place, row in zip(_places(rows), rows, strict=True):
        if row.top and row.top[0].name:
            others = ", ".join(map(_name_and_score, row.top[1 : 1 + _RUNNERS_UP]))
            cells.append((*place, row.top[0].name, _score(row.top[0].score), others))
        else:
            cells.append((*place, "", "", _values(row)))
    return _table(("case", "file", "class", "score", "runners-up"), "rwwrw", cells)


def _value_table(rows: Sequence[PreviewRow]) -> Table:
    places = zip(_places(rows), rows, strict=True)
    cells = [(*place, _highest(row), _values(row)) for place, row in places]
    return _table(("case", "file", "highest", "real values"), "rwlw", cells)


def _places(rows: Sequence[PreviewRow]) -> Iterator[tuple[str, str]]:
    """Yield each row's case, from 1, and its file unless all the rows have the same."""
    names = _without_shared_folders({row.file for row in rows if row.file})
    for row in rows:
        within_case = "" if row.row is None else f" [{row.row}]"
        yield f"{row.case + 1:,}{within_case}", names.get(row.file or "", "")


def _without_shared_folders(files: set[str]) -> dict[str, str]:
    if len(files) < 2:
        return {}
    steps = {file: PurePath(file).parts for file in files}
    levels = enumerate(zip(*steps.values(), strict=False))
    shared = next((level for level, names in levels if len(set(names)) > 1), 0)
    return {file: str(PurePath(*parts[shared:])) for file, parts in steps.items()}


def _table(
    headers: Sequence[str], align: str, rows: Sequence[Sequence[str]], cut: Cut | None = None
) -> Table:
    """Make a table without its empty columns."""
    used = [column for column in range(len(headers)) if any(row[column] for row in rows)]
    return Table(
        [headers[column] for column in used],
        "".join(align[column] for column in used),
        [[row[column] for column in used] for row in rows],
        cut,
    )


def _values(row: PreviewRow) -> str:
    return values_text(row.first_values, row.value_count, _VALUES_OF_CUT_ROW) or "none"


def _highest(row: PreviewRow) -> str:
    return f"{_score(row.top[0].score)} at index {row.top[0].index}" if row.top else ""


def _name_and_score(entry: ClassScore) -> str:
    return f"{entry.name} {_score(entry.score)}"


def _score(score: float | str | None) -> str:
    """Write three decimals, where they do not hide the value."""
    if isinstance(score, float) and (score == 0 or 0.001 <= abs(score) < 1000):
        return f"{score:.3f}"
    return value_text(score)
