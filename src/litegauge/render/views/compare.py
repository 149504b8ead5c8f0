"""The verdict in words, then the two sides, then the ops that changed most."""

from collections.abc import Iterator

from litegauge.render.blocks import Block, Facts, Table, Text
from litegauge.render.words import machine, short_names
from litegauge.timing.compare.result import Agreement, CompareResult, OperatorChange, Side
from litegauge.units import counted, duration, size

_SHOWN_OPS = 12
_DETAILS = (
    "signature",
    "shape",
    "range",
    "distribution",
    "seed",
    "inputs",
    "input",
    "delegate_option",
)


def view(result: CompareResult) -> Iterator[Block]:
    a, b = result.a, result.b
    yield _verdict(result)
    rows = [
        ("model", *short_names([a.model.name, b.model.name]), ""),
        ("backend", a.label, b.label, ""),
        *(
            (key.replace("_", " "), _setting(a, key), _setting(b, key), "")
            for key in _DETAILS
            if a.settings.get(key) != b.settings.get(key)
        ),
        ("median", duration(a.median_ns), duration(b.median_ns), f"{result.ratio - 1:+.1%}"),
    ]
    if a.memory and b.memory:
        rows.append(("memory at load", *_sizes(a.memory.load_bytes, b.memory.load_bytes)))
        rows.append(("memory at peak", *_sizes(a.memory.peak_bytes, b.memory.peak_bytes)))
    rows.append(("file size", *_sizes(a.model.size_bytes, b.model.size_bytes)))
    yield Table(("", "A", "B", "change"), "lwwr", rows)
    machines = [machine(side.host, str(side.settings.get("backend"))) for side in (a, b)]
    counts = " and ".join(str(len(side.process_medians_ns)) for side in (a, b))
    evidence = f"{len(a.process_medians_ns)} pairs of processes, interleaved"
    scope = "allowing" if result.confidence is None else f"{result.confidence:.0%} interval"
    yield Facts(
        [
            (
                "ratio",
                f"{result.ratio:.4f} ({scope} {result.ratio_low:.4f} to {result.ratio_high:.4f})",
            ),
            ("evidence", evidence if result.interleaved else f"{counts} processes, saved earlier"),
            ("outputs", _outputs(result.outputs)),
            *zip(
                ("machine A", "machine B") if len(set(machines)) > 1 else ("machine",),
                machines,
                strict=False,
            ),
        ]
    )
    if result.operators:
        yield from _operators(result.operators)
    if (gate := result.settings["fail_if_slower"]) is not None:
        limit = f"{gate * 100:g}%"
        if result.regression:
            yield Text(f"Failed: B is more than {limit} slower.", "bad")
        else:
            yield Text(f"Passed: B is not shown to be more than {limit} slower.", "good")


def _verdict(result: CompareResult) -> Text:
    ratio, low, high = result.ratio, result.ratio_low, result.ratio_high
    span = f"B's time is {low - 1:+.1%} to {high - 1:+.1%} from A's"
    match result.verdict:
        case "same":
            noise = f"{result.settings['threshold'] * 100:g}%"
            return Text(f"Same: {span}, inside the noise threshold of {noise}.", "heading")
        case "slower" if ratio >= 2:
            return Text(
                f"Slower: B takes {ratio:.3g} times as long ({low:.3g} to {high:.3g}).", "bad"
            )
        case "slower":
            bounds = f"{low - 1:.1%} to {high - 1:.1%}"
            return Text(f"Slower: B takes {ratio - 1:.1%} more time than A ({bounds}).", "bad")
        case "faster" if ratio <= 0.5:
            bounds = f"{1 / high:.3g} to {1 / low:.3g}"
            return Text(f"Faster: B is {1 / ratio:.3g} times as fast as A ({bounds}).", "good")
        case "faster":
            bounds = f"{1 - high:.1%} to {1 - low:.1%}"
            return Text(f"Faster: B takes {1 - ratio:.1%} less time than A ({bounds}).", "good")
    step = "Raise --max-time to narrow that." if result.interleaved else ""
    return Text(f"Inconclusive: {span}. {step}".strip(), "heading")


def _setting(side: Side, key: str) -> str:
    value = side.settings.get(key)
    if isinstance(value, dict):
        return ", ".join(f"{name}={each}" for name, each in value.items()) or "-"
    return "-" if value is None else str(value)


def _sizes(a: int, b: int) -> tuple[str, str, str]:
    return size(a), size(b), ("+" if b > a else "") + size(b - a) if a != b else "none"


def _outputs(found: Agreement) -> str:
    if found.agree is None:
        return f"not compared: {found.note}"
    cases = f"in {counted(found.cases, 'case')}"
    if found.identical:
        return f"identical {cases}"
    if found.max_error is None:
        return f"differ {cases}"
    return (
        f"{'agree to within' if found.agree else 'differ by up to'} {found.max_error:.3g} {cases}"
    )


def _operators(changes: list[OperatorChange]) -> Iterator[Block]:
    def signed(ns: float) -> str:
        return "+" * (ns > 0) + duration(ns)

    ranked = sorted(changes, key=lambda each: -abs(each.change_ns))
    rows = [
        (
            each.name,
            *("-" if index is None else str(index) for index in (each.a_index, each.b_index)),
            *("-" if ns is None else duration(ns) for ns in (each.a_ns, each.b_ns)),
            signed(each.change_ns),
        )
        for each in ranked[:_SHOWN_OPS]
    ]
    if rest := ranked[_SHOWN_OPS:]:
        rows.append((f"{len(rest):,} more", *[""] * 4, signed(sum(e.change_ns for e in rest))))
    yield Table(("op", "# in A", "# in B", "A", "B", "change"), "wrrrrr", rows)
