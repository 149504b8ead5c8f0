"""Find a model's smallest arena on the board at a serial port."""

from collections.abc import Iterator, Sequence

from litegauge.errors import RunError, UsageError
from litegauge.micro.fit.local.arena_search import Prober
from litegauge.micro.fit.local.op_check import feed_if_possible
from litegauge.micro.fit.result import BoardRun
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry, select
from litegauge.model.file import Model
from litegauge.results.records import Notice
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import RestartingSession, open_session


def board_config(
    port: str | None, baud: int | None, timeout: float | str | None, *, no_run: bool
) -> RuntimeConfig | None:
    """Read the options that name a board. Without a port, there is none."""
    config = RuntimeConfig.of({"port": port, "baud": baud, "timeout": timeout})
    if not config.port:
        return None
    if no_run:
        raise UsageError("--port runs the model, so it cannot go with --no-run", "Give one.")
    return config


def run_on_board(model: Model, config: RuntimeConfig) -> BoardRun:
    """Search for the arena. A model that does not run there is a result, and not an exception."""
    # Closing the port resets many boards, so one session holds it while others crash.
    with open_session(config) as holder, RestartingSession(config) as sessions:
        board = holder.machine().board
        assert board
        feed = feed_if_possible(model)
        entry = select(model)
        try:
            case = feed.case(0) if feed else None
            used_bytes, smallest, is_safe = _search(sessions, entry, case)
        except RunError as error:
            if error.kind == "unreachable":
                raise
            return BoardRun(label=config.label, board=board, error=error.message, hint=error.hint)
    return BoardRun(
        label=config.label,
        board=board,
        min_arena_bytes=smallest,
        used_bytes=used_bytes,
        same_outputs=is_safe,
    )


def board_warnings(run: BoardRun | None) -> Iterator[Notice]:
    """Warn if a kernel seems to write outside the memory that it asked for."""
    if run and run.same_outputs is False:
        yield Notice(
            "unsafe-minimum",
            f"In its smallest arena, {run.label} gave other outputs than in a larger one. Leave "
            "a margin, and check the kernels with 'litegauge diff --port'.",
        )


def _search(
    sessions: RestartingSession, entry: Entry, case: Sequence[Array] | None
) -> tuple[int | None, int, bool]:
    """Return the bytes in use, the smallest arena, and whether that gives the same outputs."""
    loaded = sessions.current().load(entry)
    if case is None:
        raise RunError("the model loads on the board, but no inputs can be generated for it")
    (expected,) = loaded.run([case])
    smallest = Prober(sessions).smallest_arena(entry, case)
    if smallest is None:
        raise RunError("the model ran on the board once, but not again in an arena of any size")
    (outputs,) = sessions.current().load(entry, arena_bytes=smallest).run([case])
    pairs = zip(expected, outputs, strict=True)
    return loaded.used_bytes, smallest, all(a.tobytes() == b.tobytes() for a, b in pairs)
