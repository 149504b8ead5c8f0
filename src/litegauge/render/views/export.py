"""The files that were written for firmware, and the figures in them."""

from collections.abc import Iterator

from litegauge.micro.export.result import ExportResult
from litegauge.render.blocks import Block, Facts, Text
from litegauge.render.views.fit import blockers
from litegauge.units import counted, listed


def view(result: ExportResult) -> Iterator[Block]:
    assert result.model
    yield Text(result.model.name, "heading")
    yield from blockers(result.blockers)
    if not result.files:
        yield Text("Nothing was written: the model is blocked. --force exports it anyway.", "bad")
        return
    arena = "unknown, so there is no constant"
    if result.min_arena_bytes is not None:
        largest = "" if result.settings.get("target") else ", the target that needs the most"
        arena = (
            f"{result.recommended_arena_bytes:,} bytes (minimum {result.min_arena_bytes:,}, "
            f"{'exact' if result.exact else 'not exact'}) for {result.target}{largest}"
        )
    test = "none"
    if made := result.self_test:
        tolerances = listed((f"{each:.3g}" for each in made.tolerances.values()), 4)
        test = f"{counted(made.size_bytes, 'byte')}, from {made.backend}, tolerance {tolerances}"
    yield Facts(
        [
            ("array", f"{result.name}_data, {result.model.size_bytes:,} bytes"),
            ("arena", arena),
            ("register", ", ".join(result.registrations) or "nothing"),
            ("resource variables", f"{result.resource_variables:,}"),
            ("self-test", test),
        ]
    )
    yield Facts([("" if place else "wrote", path) for place, path in enumerate(result.files)])
