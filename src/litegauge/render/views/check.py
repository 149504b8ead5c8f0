"""The view of `check`: the verdict, a row for each model, what changed, and why any failed."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from litegauge.checking.result import CheckedModel, CheckResult
from litegauge.render.blocks import (
    Block,
    Cut,
    Details,
    Facts,
    Part,
    Section,
    Table,
    Text,
    concatenate,
    facts_if_any,
)
from litegauge.units import counted, duration, listed, magnitude, size

_OUTCOMES = {
    "failed": "failed",
    "error": "could not be checked",
    "undecided": "could not be judged in full",
    "passed": "passed",
}
_MAX_NAMED = 50

_Cells = dict[str, str]  # One row's, by header.


class Sections(NamedTuple):
    """The parts of the view, in their order."""

    verdict: Section
    models: Section
    changes: Section
    problems: Section
    basis: Section


def view(result: CheckResult) -> list[Part]:
    """Make the whole view. Beside a board's figures, a terminal has no room for size and MACs."""
    parts = sections(result)
    if not any(row.hardware for row in result.models):
        return [*concatenate(parts)]
    rows = [_model_cells(row) for row in result.models]
    sizes = [
        {"model": row["model"], "size": row.pop("size"), "MACs": row.pop("MACs")} for row in rows
    ]
    narrower = parts._replace(models=[_table(rows, word_columns=3)])
    return [
        *concatenate(narrower),
        Details("each model's size and MACs", [_table(sizes, word_columns=1)]),
    ]


def sections(result: CheckResult) -> Sections:
    """Make each part of the view."""
    return Sections(
        verdict=[verdict(result)],
        models=[model_table(result)],
        changes=list(_changes(result)),
        problems=list(_problems(result.models)),
        basis=list(_basis(result.models)),
    )


def verdict(result: CheckResult) -> Text:
    """Count the models by how they came out."""
    counts = Counter(row.outcome for row in result.models)
    models = counted(len(result.models), "model")
    if set(counts) == {"passed"}:
        return Text(f"{'All ' if len(result.models) > 1 else ''}{models} passed.", "good")
    parts = [
        f"{counts[outcome]:,} {words}" for outcome, words in _OUTCOMES.items() if counts[outcome]
    ]
    return Text(f"Of {models}, {', '.join(parts)}.", "bad" if result.exit_code else "lead")


def model_table(result: CheckResult) -> Table:
    """Make the main table. Its first columns are the name and the outcome."""
    return _table([_model_cells(row) for row in result.models], word_columns=3)


def _model_cells(row: CheckedModel) -> _Cells:
    backends = "one ran" if row.runs else "not run"
    if row.agreement:
        backends = "mismatch" if row.agreement == "mismatch" else "agree"
    return {
        "model": row.name,
        "result": row.outcome,
        "backends": backends,
        "size": _figure(row.size_bytes, size),
        "MACs": _figure(row.macs, magnitude),
        "median": _figure(row.median_ns, duration),
        "arena": _figure(row.arena_bytes, size),
        "flash": _figure(row.flash_bytes, size),
        "estimate": _figure(row.estimated_ns, duration),
        "accuracy": _figure(row.accuracy, "{:.1%}".format),
    }


def _figure(value: float | None, write: Callable[[Any], str]) -> str:
    return "" if value is None else write(value)


def _table(rows: Sequence[_Cells], word_columns: int) -> Table:
    """Make a table, without the columns of figures that no row has."""
    every = list(rows[0]) if rows else []
    figures = [header for header in every[word_columns:] if any(row[header] for row in rows)]
    words = every[:word_columns]
    cells = [[row[header] for header in (*words, *figures)] for row in rows]
    align = "n" + "l" * (len(words) - 1) + "r" * len(figures)
    weights = [row.get("result") != "passed" for row in rows]
    cut = Cut("model", _MAX_NAMED, weights, [row["model"] for row in rows])
    return Table([*words, *figures], align, cells, cut)


def change_counts(result: CheckResult) -> str:
    """Count the models by how they stand to the baseline. It is empty without one."""
    counts: Counter[str] = Counter(row.change.model for row in result.models if row.change)
    counts["missing"] = len(result.missing)
    words = {"changed": "changed", "new": "new", "missing": "missing", "same": "the same file"}
    return ", ".join(f"{counts[key]:,} {words[key]}" for key in words if counts[key])


def _changes(result: CheckResult) -> Iterator[Block]:
    counts = change_counts(result)
    if not counts:
        return
    yield Text(f"Against the baseline: {counts}", "heading")
    changed = [_change_cells(row) for row in result.models if _has_changed(row)]
    if changed:
        yield _table(changed, word_columns=2)
    new = [row.name for row in result.models if row.change and row.change.model == "new"]
    lists = (("new", new), ("missing", result.missing))
    yield from facts_if_any((label, listed(names, _MAX_NAMED)) for label, names in lists if names)


def _has_changed(row: CheckedModel) -> bool:
    """Whether it differs from the baseline. With a saved one, even the same file may."""
    change = row.change
    if change is None:
        return False
    if change.model == "changed" or change.outputs not in (None, "identical"):
        return True
    is_other_speed = (change.ratio_low or 1) > 1 or (change.ratio_high or 1) < 1
    return is_other_speed or change.arena_bytes not in (None, row.arena_bytes)


def _change_cells(row: CheckedModel) -> _Cells:
    change = row.change
    assert change is not None
    time = ""
    if change.ratio and change.ratio_low and change.ratio_high:
        interval = f"{change.ratio_low - 1:+.1%} to {change.ratio_high - 1:+.1%}"
        time = f"{change.ratio - 1:+.1%} ({interval})"
    return {
        "model": row.name,
        "outputs": (change.outputs or "") + (", accepted" if change.accepted else ""),
        "time": time,
        "size": _growth(change.size_bytes, row.size_bytes, size),
        "arena": _growth(change.arena_bytes, row.arena_bytes, size),
        "estimate": _growth(change.estimated_ns, row.estimated_ns, duration),
        "accuracy": _growth(
            change.accuracy, row.accuracy, lambda share: f"{share * 100:.1f} points"
        ),
    }


def _growth(before: float | None, now: float | None, write: Callable[[Any], str]) -> str:
    if before is None or now is None:
        return ""
    if before == now:
        return "same"
    return f"{'+' if now > before else '-'}{write(abs(now - before))}"


def _problems(rows: Sequence[CheckedModel]) -> Iterator[Block]:
    """Say why each model did not pass. Models with the very same problems share an entry."""
    names: dict[tuple[tuple[str, str], ...], list[str]] = {}
    for row in rows:
        if row.problems:
            names.setdefault(tuple(row.problems), []).append(row.name)
    for problems, group in names.items():
        yield Text(listed(group, _MAX_NAMED), "heading")
        yield Facts(problems)
    if any(gate.name == "outputs" and gate.fails for row in rows for gate in row.gates):
        yield Text("If a model's outputs are meant to change, give --accept with its name.")


def _basis(rows: Sequence[CheckedModel]) -> Iterator[Block]:
    places = {f"{row.backend}, {row.timing_host.cpu}": None for row in rows if row.timing_host}
    boards = {row.hardware: None for row in rows if row.hardware}
    sentences = []
    if places:
        sentences.append(f"Medians are measured on {'; '.join(places)}.")
    if boards:
        has_estimates = any(row.flash_bytes or row.estimated_ns for row in rows)
        estimates = "; flash and time there are estimates" if has_estimates else ""
        sentences.append(f"Arenas are for {listed(boards)}{estimates}.")
    if sentences:
        yield Text(" ".join(sentences), "quiet")
