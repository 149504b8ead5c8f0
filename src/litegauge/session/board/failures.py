"""Word the failures that only a board has, each with its next step."""

from litegauge.errors import FailedOp, RunError, reworded
from litegauge.model.entry import Entry, Port
from litegauge.results.records import ConnectedBoard
from litegauge.session.board import frames
from litegauge.session.config import RuntimeConfig
from litegauge.session.failures import LOADING, PRINTED, SEE_THE_LOG, Activity, timeout
from litegauge.session.missing_kernels import NoKernel, missing_reason, op_kinds

_FLASH = "Run 'litegauge firmware -o DIR', build what it writes, and flash it"
_MAX_QUOTED = 200


def silent(config: RuntimeConfig, activity: Activity, log: list[str]) -> RunError:
    """Make the error for a board that does not answer, although it has nothing else to do."""
    if activity.phase == "start":
        message = f"no runner answers on {config.port}"
        hint = f"{_FLASH}.\nIf you have, check --baud, and press the board's reset button."
    else:
        message = f"{config.label} stopped answering while {activity.words}"
        hint = "Check the cable, and press the board's reset button."
    return RunError(message + _quoted(log[-1:]), hint, kind="unreachable", phase=activity.phase)


def no_reply(config: RuntimeConfig, activity: Activity, log: list[str]) -> RunError:
    """Make the error for a load or an invoke that outlasts the timeout."""
    error = timeout(config, activity, config.timeout)
    hint = f"{error.hint} If the board hangs, press its reset button."
    return reworded(error, error.message + _quoted(log[:1]), hint)


def refused(config: RuntimeConfig, activity: Activity, version: int) -> RunError:
    """Make the error for a request that the runner turned down."""
    if version == frames.VERSION:
        message = f"{config.label} turned down a request while {activity.words}"
        return RunError(message, SEE_THE_LOG, phase=activity.phase)
    message = (
        f"the runner on {config.port} speaks version {version} of the protocol, "
        f"and this litegauge version {frames.VERSION}"
    )
    return RunError(message, f"{_FLASH} again.", kind="unreachable", phase="start")


def no_clock(config: RuntimeConfig) -> RunError:
    """Make the error for firmware that does not say how fast its counter is."""
    message = f"{config.label} says that its counter ticks 0 times a second"
    hint = "Set tick_hz in the firmware's LitegaugeBoard."
    return RunError(message, hint, kind="unreachable", phase="start")


def keeps_restarting(config: RuntimeConfig, activity: Activity) -> RunError:
    """Make the error for a board that resets again and again outside a load or an invoke."""
    message = f"{config.label} keeps resetting while {activity.words}"
    hint = "Check its power, its watchdog, and that nothing else uses the RAM given to the runner."
    return RunError(message, hint, kind="unreachable", phase=activity.phase)


def crash(
    config: RuntimeConfig, activity: Activity, entry: Entry, index: int | None, log: list[str]
) -> RunError:
    """Make the error for a reset during a load or an invoke. `index` is the op's, if known."""
    operators = entry.subgraph.operators
    if len(operators) == 1:
        index = 0
    op = None
    place = ""
    if index is not None and index < len(operators):
        op = FailedOp(index, operators[index].name)
        place = f" at op {index} ({op.name})"
    # What a fault handler prints comes first, and the messages of the next boot follow.
    message = f"{config.label} crashed and reset{place} while {activity.words}{_quoted(log[:1])}"
    hint = f"A fault, a full stack, a watchdog or a dip in power does that. {SEE_THE_LOG}"
    return RunError(message, hint, kind="crash", phase=activity.phase, op=op)


def _quoted(lines: list[str]) -> str:
    return PRINTED + lines[0][:_MAX_QUOTED] if lines else ""


def check_ops(config: RuntimeConfig, board: ConnectedBoard, entry: Entry) -> None:
    """Refuse a model that has an op which the firmware lacks."""
    missing = [kind for kind in op_kinds(entry.model.graph) if kind.op.name not in board.ops]
    if not missing:
        return
    reason = missing_reason(missing)
    first = missing[0]
    raise NoKernel(
        f"{config.label} failed while {LOADING.words}: {reason}",
        "Flash the firmware that 'litegauge firmware MODEL -o DIR' writes for this model.",
        kind="unsupported",
        phase="load",
        op=FailedOp(first.position, first.op.name),
        reason=reason,
    )


def no_room(
    config: RuntimeConfig, board: ConnectedBoard, model_bytes: int, arena_bytes: int | None
) -> RunError:
    """Make the error for a model that does not fit. `model_bytes` is 0 if it is in flash."""
    arena = f"an arena of {arena_bytes:,} bytes" if arena_bytes else "the arena"
    needed = f"the model's {model_bytes:,} bytes and {arena}" if model_bytes else arena
    reason = f"its {board.ram_bytes:,} bytes of RAM cannot hold {needed}"
    hint = "Give the runner more RAM in the firmware"
    if model_bytes:
        hint += ", or put the model in flash with 'litegauge firmware MODEL -o DIR'"
    message = f"{config.label} failed while {LOADING.words}: {reason}"
    return RunError(message, f"{hint}.", kind="memory", phase="load", reason=reason)


def other_size(config: RuntimeConfig, port: Port, actual: int, stored: int) -> RunError:
    """Make the error for a tensor whose size on the board does not follow from its shape."""
    reason = f"it gives {port} {actual:,} bytes, but its stored shape has {stored:,}"
    message = f"{config.label} failed while {LOADING.words}: {reason}"
    hint = "Export the model with fixed shapes."
    return RunError(message, hint, kind="unsupported", phase="load", reason=reason)


def lost_state(config: RuntimeConfig) -> RunError:
    """Make the error for outputs that depend on invokes which the board has forgotten."""
    message = f"{config.label} lost the model's state, because it reset or ran another model"
    return RunError(message, "Reset the model, and run only one that has state at a time.")


def no_op_times(config: RuntimeConfig, seen: int, expected: int) -> RunError:
    """Make the error for a profile that lacks ops."""
    message = f"the profiler of {config.label} saw {seen:,} ops, but the model has {expected:,}"
    hint = "Build TFLite Micro without TF_LITE_STRIP_ERROR_STRINGS, which removes its profiler."
    return RunError(message, hint, phase="invoke")
