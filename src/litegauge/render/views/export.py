"""The view of `export`: the files that were written for firmware, and the figures in them."""

from collections.abc import Iterator

from litegauge.micro.export.result import ExportResult, SelfTest
from litegauge.render.blocks import Block, Facts, Text
from litegauge.render.views.blockers import blocker_blocks
from litegauge.units import counted, listed

_MAX_TOLERANCES = 4


def view(result: ExportResult) -> Iterator[Block]:
    """Yield the blockers, then what the files define, then their paths."""
    assert result.model
    yield Text(result.model.name, "heading")
    yield from blocker_blocks(result.blockers, result.searched_targets)
    if not result.files:
        yield Text("Nothing was written: the model is blocked. --force exports it anyway.", "bad")
        return
    yield Facts(
        [
            ("array", f"{result.name}_data, {result.model.size_bytes:,} bytes"),
            ("arena", _arena(result)),
            ("register", ", ".join(result.registrations) or "nothing"),
            ("resource variables", f"{result.resource_variables:,}"),
            ("self-test", _self_test(result.self_test)),
        ]
    )
    first_file, *other_files = result.files
    yield Facts([("wrote", first_file)] + [("", path) for path in other_files])


def _arena(result: ExportResult) -> str:
    if result.min_arena_bytes is None:
        return "unknown, so there is no constant"
    exactness = "exact" if result.exact else "not exact"
    phrase = (
        f"{result.recommended_arena_bytes:,} bytes "
        f"(minimum {result.min_arena_bytes:,}, {exactness}) for {result.target}"
    )
    if not result.settings.get("target"):
        phrase += ", the target that needs the most"
    return phrase


def _self_test(self_test: SelfTest | None) -> str:
    if self_test is None:
        return "none"
    tolerances = [f"{tolerance:.3g}" for tolerance in self_test.tolerances.values()]
    phrase = (
        f"{counted(self_test.size_bytes, 'byte')}, from {self_test.backend}, "
        f"tolerance {listed(tolerances, _MAX_TOLERANCES)}"
    )
    if self_test.invokes is not None and self_test.invokes > 1:
        phrase += f", {self_test.invokes:,} invokes"
    return phrase
