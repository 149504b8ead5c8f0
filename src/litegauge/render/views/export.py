"""The view of `export`: the files that were written for firmware, and the figures in them."""

from collections.abc import Iterator
from pathlib import PurePath

from litegauge.backends import recorded_backend
from litegauge.micro.export.result import ExportResult, SelfTest
from litegauge.render.blocks import Block, Facts, Text
from litegauge.render.views.blockers import blocker_blocks
from litegauge.units import counted, listed

_MAX_TOLERANCES = 4


def view(result: ExportResult) -> Iterator[Block]:
    """Yield what was written, the blockers, what the files define, and their paths."""
    assert result.model
    yield _verdict(result)
    yield from blocker_blocks(result.blockers, result.searched_targets)
    if not result.files:
        return
    yield Facts(
        [
            ("array", f"{result.name}_data, {result.model.size_bytes:,} bytes"),
            ("arena", _arena(result)),
            ("ops to register", ", ".join(result.registrations) or "nothing"),
            ("resource variables", f"{result.resource_variables:,}"),
            ("self-test", _self_test(result.self_test)),
        ]
    )
    first_file, *other_files = result.files
    yield Facts([("wrote", first_file)] + [("", path) for path in other_files])


def _verdict(result: ExportResult) -> Text:
    blockers = counted(len(result.blockers), "blocker")
    if not result.files:
        words = f"Nothing was written: the model has {blockers}, which --force would ignore."
        return Text(words, "bad")
    words = f"Wrote {counted(len(result.files), 'file')} to {PurePath(result.files[0]).parent}"
    if result.recommended_arena_bytes is not None:
        words += f", with an arena of {result.recommended_arena_bytes:,} bytes for {result.target}"
    if any(result.target in blocker.targets for blocker in result.blockers):
        return Text(f"{words}, although the model has {blockers}.", "lead")
    return Text(f"{words}.", "good")


def _arena(result: ExportResult) -> str:
    if result.min_arena_bytes is None:
        return "unknown, so there is no constant"
    minimum = "the minimum is" if result.exact else "the minimum is estimated at"
    phrase = (
        f"{result.recommended_arena_bytes:,} bytes "
        f"({minimum} {result.min_arena_bytes:,}) for {result.target}"
    )
    if not result.settings.get("target"):
        phrase += ", the target that needs the most"
    return phrase


def _self_test(self_test: SelfTest | None) -> str:
    if self_test is None:
        return "none"
    runtime = recorded_backend(self_test.backend).runtime.name
    steps = f" over {self_test.invokes:,} invokes" if (self_test.invokes or 0) > 1 else ""
    tolerances = [f"{tolerance:.3g}" for tolerance in self_test.tolerances.values()]
    leeway = f"each stored value may be off by {listed(tolerances, _MAX_TOLERANCES)}"
    if not any(self_test.tolerances.values()):
        leeway = "they must be equal"
    elif len(tolerances) > 1:
        leeway += ", by output"
    return (
        f"compares the device's outputs{steps} with those that {runtime} gave here; {leeway}. "
        f"Its data takes {counted(self_test.size_bytes, 'byte')} of flash"
    )
