"""Word the ways in which a worker's process fails to start, or dies."""

import signal

from litegauge.backends import TFLITE_MICRO
from litegauge.errors import BackendError, LitegaugeError, RunError, UsageError
from litegauge.model.graph import Graph
from litegauge.results.records import Machine
from litegauge.session.config import RuntimeConfig
from litegauge.session.failures import SEE_THE_LOG, Activity, general_hint
from litegauge.session.python_worker import windows
from litegauge.session.python_worker.transport import Transport
from litegauge.session.runtime_log import last_words


def death(
    config: RuntimeConfig,
    transport: Transport,
    activity: Activity,
    graph: Graph | None,
    exit_code: int,
    log: list[str],
) -> RunError:
    """Make the error for a worker that ended during a request. A signal's code is negative."""
    name = _crash_name(exit_code)
    if transport.may_be_lost_link(exit_code):
        event = f"the worker on {transport.address} crashed, or the link was lost,"
        hint = f"Check the connection, or try another --backend. {SEE_THE_LOG}"
    elif name is None:
        event = f"{config.label} exited with code {exit_code}"
        hint = SEE_THE_LOG
    else:
        event = f"{config.label} crashed with {name}"
        hint = (
            "The system may have run out of memory." if name == "SIGKILL" else general_hint(graph)
        )
    message = f"{event} while {activity.words}"
    said = last_words(log)
    if said:
        message += f": {said[:200]}"
    return RunError(message, hint, kind="crash", phase=activity.phase)


def _crash_name(exit_code: int) -> str | None:
    """The signal or the Windows exception that ended a process, if one did."""
    if exit_code >= 0:
        return windows.crash_name(exit_code)
    try:
        return signal.Signals(-exit_code).name
    except ValueError:
        return f"signal {-exit_code}"


def no_start(transport: Transport, exit_code: int, log: list[str]) -> LitegaugeError:
    """Make the error for a process that ended before the worker could answer."""
    name = _crash_name(exit_code)
    ending = f"it crashed with {name}" if name else f"it exited with code {exit_code}"
    said = log[-1][:300] if log else ending
    if transport.may_be_lost_link(exit_code):
        message = f"cannot connect to {transport.address}: {said}"
        hint = f"Check that 'ssh {transport.address}' logs in without a prompt."
        return RunError(message, hint, kind="unreachable", phase="start")
    where = f" on {transport.address}" if transport.address else ""
    message = f"{transport.python or 'Python'} cannot run the worker{where}: {said}"
    hint = "It must be Python 3.7 or later, with numpy. Choose another with --python."
    if transport.is_our_python:
        return RunError(message, hint, kind="unreachable", phase="start")
    return UsageError(message, hint)


def no_package(
    config: RuntimeConfig, transport: Transport, import_error: str, machine: Machine
) -> BackendError:
    """Make the error for a worker that could not import its runtime."""
    where = transport.place
    system = machine.system.split()[0]
    if config.capabilities.runtime is not TFLITE_MICRO:
        message = f"LiteRT cannot be imported {where}: {import_error}"
        hint = "Run 'pip install ai-edge-litert' there."
        if "DLL load failed" in import_error:  # Its wheel does not bring the C++ libraries.
            hint = "Install the latest Microsoft Visual C++ Redistributable there."
        elif not config.capabilities.has_accelerators:
            hint += " On 32-bit Arm, install tflite-runtime instead."
    elif system != "Linux" or machine.machine != "x86_64":
        message = (
            f"backend micro is not available {where}: the tflite-micro wheel exists only for "
            f"Linux on x86-64, and this is {system} on {machine.machine}"
        )
        hint = "Use another --backend, or --host with such a machine."
    else:
        message = (
            f"backend micro is not available {where}: the tflite-micro wheel, which exists only "
            f"for Linux on x86-64, cannot be imported ({import_error})"
        )
        hint = "Run 'pip install --pre tflite-micro' there."
    return BackendError(message, hint, backend=config.backend)
