"""Requests to a worker and its replies, with a deadline on each and a cause for every failure."""

import contextlib
from typing import Any

from litegauge.backends import LITERT
from litegauge.errors import RunError, UsageError
from litegauge.model.graph import Graph
from litegauge.results.records import Machine
from litegauge.session import failures
from litegauge.session.config import RuntimeConfig
from litegauge.session.failures import EXITING, FREEING, STARTING, Activity
from litegauge.session.machine import local_machine, machine_record
from litegauge.session.python_worker import process, process_failures, windows
from litegauge.session.python_worker.old_package import OldPackage, find_old_package
from litegauge.session.python_worker.process import CHORE_SECONDS
from litegauge.session.python_worker.relay import LinePrinter, Relay
from litegauge.session.python_worker.transport import transport_for
from litegauge.worker import frames

_DESCRIBING = Activity("other", "describing its machine")
# What Python raises if a package lacks a function, or a function lacks a keyword.
_MISSING_CALL_ERRORS = ("AttributeError", "TypeError")
_DYING_SECONDS = 5.0  # For a process that has closed its output to give its exit code.


class Connection:
    """The parent's end of one worker. The worker starts at once, and is waited for at first use.

    A `relay` has been given all that was printed during a request by the time that it returns.
    """

    def __init__(self, config: RuntimeConfig, relay: LinePrinter | None = None) -> None:
        self.config = config
        self.transport = transport_for(config)
        self.alive = True
        self._relay = Relay(relay) if relay else None
        self._is_started = False
        self._machine: Machine | None = None  # Of a Python other than ours, once it has started.
        self._old_package: OldPackage | None = None
        self._requests = 0
        self._last_graph: Graph | None = None  # Its defects may explain a crash.
        command = self.transport.command()
        is_litert = config.capabilities.runtime is LITERT
        try:
            self._process = process.start(command, self._relay, is_litert=is_litert)
        except (OSError, ValueError) as error:
            message = f"cannot start {command[0]}: {getattr(error, 'strerror', error)}"
            raise UsageError(message, self.transport.missing_program_hint) from None
        self.pid = self._process.pid
        self._send("start", {"backend": config.backend}, CHORE_SECONDS)

    def ready(self) -> None:
        """Wait until the worker has imported its runtime."""
        if self._is_started:
            return
        self._is_started = True
        self._process.set_deadline(CHORE_SECONDS)
        try:
            self._process.await_ready()
            reply = frames.receive(self._process.stdout)
        except EOFError:
            exit_code = self._await_death(STARTING, CHORE_SECONDS)
            log = self._process.log_of(0)
            raise process_failures.no_start(self.transport, exit_code, log) from None
        self._process.set_deadline(None)
        if not self.transport.is_our_python:
            self._machine = machine_record(self.request("describe", {}, _DESCRIBING))
            self._old_package = find_old_package(self.config, self._machine, self.transport.place)
        if "error" in reply:
            self.kill()
            if self._old_package:
                raise self._old_package.lacks_feature(self.config)
            machine = self.machine()
            raise process_failures.no_package(self.config, self.transport, reply["error"], machine)

    def machine(self) -> Machine:
        """Describe the worker's machine and Python environment."""
        if not self.transport.is_our_python:
            self.ready()
        return self._machine or local_machine()

    def request(
        self,
        method: str,
        arguments: dict[str, Any],
        activity: Activity,
        graph: Graph | None = None,
        extra_seconds: float = 0.0,
    ) -> Any:
        """Call a method of `worker.server.Server`, and return its value or a list of its items.

        Args:
            method: The method's name.
            arguments: Its keywords.
            activity: What the worker is doing meanwhile, for an error.
            graph: The model that it works on, if any. Each item then gets the config's timeout.
            extra_seconds: More time for each item.
        """
        self.ready()
        if not self.alive:
            message = f"the {self.config.label} worker has ended"
            raise RunError(message, "Start a new one.", kind="unreachable", phase=activity.phase)
        self._last_graph = graph or self._last_graph
        limit = self.config.timeout if graph else CHORE_SECONDS
        try:
            items, reply = self._exchange(method, arguments, limit + extra_seconds)
        except EOFError:
            exit_code = self._await_death(activity, limit)
            raise self._advised(self._death(activity, exit_code, self.log())) from None
        except BaseException:
            self.kill()  # Interrupted in the middle of a frame, the stream is of no further use.
            raise
        if "error" in reply:
            if self._old_package and reply["type"] in _MISSING_CALL_ERRORS:
                raise self._old_package.lacks_feature(self.config)
            exception = reply["error"] or reply["type"]
            raise self._advised(
                failures.refusal(self.config, activity, graph, exception, self.log())
            )
        if self._relay:
            self.log()  # This waits for the last line.
            self._relay.pass_output()
        return items or reply["value"]

    def log(self) -> list[str]:
        """What the runtime printed during the last request."""
        return self._process.log_of(self._requests - 1)

    def close(self) -> None:
        """Ask the worker to exit, and raise RunError unless it does so cleanly."""
        if self.alive and self._is_started:
            self.request("exit", {}, FREEING)
            self.alive = False
            exit_code = self._process.wait(CHORE_SECONDS)
            if exit_code:
                raise self._death(EXITING, exit_code, self._process.log_of(self._requests))
        self.kill()

    def kill(self) -> None:
        """End the worker at once."""
        self.alive = False
        self._process.kill()

    def _exchange(
        self, method: str, arguments: dict[str, Any], seconds: float
    ) -> tuple[list[Any], dict[str, Any]]:
        """Send a request, and return the items that the worker streams and its final reply."""
        self._process.set_deadline(seconds)
        self._send(method, arguments, seconds)
        items = []
        reply = frames.receive(self._process.stdout)
        while "item" in reply:
            items.append(reply["item"])
            self._process.set_deadline(seconds)
            reply = frames.receive(self._process.stdout)
        self._process.set_deadline(None)
        return items, reply

    def _send(self, method: str, arguments: dict[str, Any], timeout: float) -> None:
        self._requests += 1
        request = {"method": method, "arguments": arguments, "timeout": timeout}
        with contextlib.suppress(OSError):  # It is dead, which the read that follows will report.
            frames.send(self._process.stdin, request)

    def _await_death(self, activity: Activity, limit: float) -> int:
        """Return the exit code of a worker that stopped answering, or raise if it timed out."""
        self.alive = False
        exit_code = self._process.wait(_DYING_SECONDS)
        if self._process.timed_out:
            raise failures.timeout(self.config, activity, limit) from None
        if exit_code == windows.CTRL_C_EXIT_CODE:
            raise KeyboardInterrupt  # On any thread, so that nothing takes it for a crash.
        return exit_code

    def _advised(self, error: RunError) -> RunError:
        return self._old_package.add_advice(error) if self._old_package else error

    def _death(self, activity: Activity, exit_code: int, log: list[str]) -> RunError:
        return process_failures.death(
            self.config, self.transport, activity, self._last_graph, exit_code, log
        )
