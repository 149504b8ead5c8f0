"""boards: which boards does litegauge know?"""

from litegauge.errors import UsageError, near_miss
from litegauge.hardware.boards import all_boards, boards_like
from litegauge.micro.boards.result import BoardsResult
from litegauge.session.machine import local_machine


def boards(name: str | None = None) -> BoardsResult:
    """List the boards that `board` can name, with their chips, clocks and memory.

    Args:
        name: List only the boards with this chip or core, or with this text in their names.

    Returns:
        The boards, each with the sources of its figures.

    Raises:
        UsageError: No board matches the name.
    """
    found = list(all_boards().values()) if name is None else boards_like(str(name))
    if not found:
        hint = near_miss(str(name), all_boards()) or "Leave out the name to list them all."
        raise UsageError(f"no board matches '{name}'", hint)
    return BoardsResult(
        model=None, settings={"name": name}, host=local_machine(), warnings=[], boards=found
    )
