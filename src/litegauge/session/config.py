"""A backend with its settings, and the machine that it runs on."""

import itertools
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from litegauge.backends import BACKENDS, BOARD, BUILTIN, COMPILED, MICRO, XNNPACK, Backend
from litegauge.errors import UsageError, choices
from litegauge.options.table import (
    ACCELERATORS,
    DEFAULT_BAUD,
    DEFAULT_TIMEOUT,
    GPUS,
    PRECISIONS,
    RUNTIME_OPTIONS,
)
from litegauge.units import parse_seconds

MAX_THREADS = 1024
BITS_PER_BYTE = 10  # On a serial line, with the start and stop bits.
_MIN_BAUD = 9600
_PORT_EXAMPLE = "Name the board's port, as in --port /dev/ttyACM0 or --port COM3."
_WITHOUT = (None, "none", "")
# The swept options, from the one that changes least often in a table to the one that changes most.
_ROW_ORDER = ("host", "port", "python", "backend", "accelerator", "precision", "threads")


@dataclass(frozen=True)
class RuntimeConfig:
    """All that is needed to open a session. The fields are the runtime options, checked."""

    backend: str = XNNPACK.name
    threads: int = 1
    delegate: str | None = None
    delegate_option: Mapping[str, str] = field(default_factory=dict)
    accelerator: str = "cpu"
    precision: str | None = None  # Only a GPU has one.
    python: str | None = None
    host: str | None = None
    port: str | None = None
    baud: int | None = None
    timeout: float = DEFAULT_TIMEOUT  # Seconds for one load or one invoke.
    tuning: Mapping[str, Any] = field(default_factory=dict)  # Keywords for the runtime's package.

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "RuntimeConfig":
        """Make the config that a command's keywords describe. Other keywords are ignored."""
        given = {}
        for option in RUNTIME_OPTIONS:
            value = options.get(option.name)
            if isinstance(value, os.PathLike):
                value = os.fspath(value)
            if value is None or (option.can_be_none and value in _WITHOUT):
                continue
            given[option.name] = value
        if "timeout" in given:
            given["timeout"] = parse_seconds(given["timeout"])
        if _is_for_board(given):
            given["backend"] = BOARD.name
        if given.get("accelerator", "cpu") != "cpu":
            given.setdefault("backend", COMPILED.name)
        if given.get("accelerator") in GPUS:
            given.setdefault("precision", "float16")  # As in LiteRT.
        return cls(**given)

    def __post_init__(self) -> None:
        _check_choice("backend", self.backend, tuple(BACKENDS))
        _check_choice("accelerator", self.accelerator, ACCELERATORS)
        if type(self.threads) is not int or not 1 <= self.threads <= MAX_THREADS:
            raise UsageError(f"--threads must be 1 to {MAX_THREADS:,}, not {self.threads!r}")
        if not self.timeout > 0:
            raise UsageError("--timeout must be more than 0 seconds")
        self._check_port()
        runtime = self.capabilities.runtime
        if self.threads != 1 and not runtime.has_threads:
            raise UsageError(f"{runtime.name} runs on one thread", "Leave out --threads.")
        if self.accelerator != "cpu" and not self.capabilities.has_accelerators:
            raise UsageError(
                f"backend {self.backend} cannot use the {self.accelerator}",
                f"Use --backend {COMPILED.name}.",
            )
        self._check_precision()
        self._check_delegate()
        self._check_host()

    def _check_precision(self) -> None:
        if self.precision is None:
            return
        _check_choice("precision", self.precision, PRECISIONS)
        if not self.uses_gpu:
            raise UsageError("--precision applies only to a GPU", "Add --accelerator gpu.")

    def _check_port(self) -> None:
        if self.port is None:
            if self.capabilities.needs_port:
                raise UsageError(f"backend {self.backend} needs --port", _PORT_EXAMPLE)
            if self.baud is not None:
                raise UsageError("--baud needs --port", _PORT_EXAMPLE)
            return
        if not isinstance(self.port, str) or not self.port.isprintable():
            raise UsageError(f"{self.port!r} is not a serial port", _PORT_EXAMPLE)
        if not self.capabilities.needs_port:
            raise UsageError(
                f"backend {self.backend} does not run on the board at a --port",
                f"Leave out --backend, or add --backend {BOARD.name} to run both.",
            )
        if self.baud is not None and (type(self.baud) is not int or self.baud < _MIN_BAUD):
            raise UsageError(f"--baud must be {_MIN_BAUD} or more, not {self.baud!r}")
        for name in ("host", "python", "delegate", "accelerator"):
            if getattr(self, name) not in (None, "cpu"):
                message = f"--{name} does not apply to the board at a --port"
                raise UsageError(message, f"Leave out --{name}.")

    def _check_delegate(self) -> None:
        if not self.delegate:
            if self.delegate_option:
                raise UsageError("--delegate-option needs --delegate")
            return
        if not self.capabilities.loads_delegates:
            *others, last = [name for name, each in BACKENDS.items() if each.loads_delegates]
            raise UsageError(
                f"backend {self.backend} cannot load a delegate",
                f"Use --backend {', '.join(others)} or {last}.",
            )
        library = Path(self.delegate)
        is_bare_name = library.name == self.delegate  # The system's loader looks for those.
        if not is_bare_name and not self.host and not library.is_file():
            raise UsageError(f"there is no delegate library at {self.delegate}", "Check the path.")

    def _check_host(self) -> None:
        host = self.host
        if host is None:
            return
        # ssh would read a leading dash as one of its own options.
        if not host or not host.isprintable() or host.startswith("-") or " " in host:
            raise UsageError(f"'{host}' is not a host", "Write it like pi@raspberrypi.")

    @property
    def capabilities(self) -> Backend:
        """What the backend can do."""
        return BACKENDS[self.backend]

    @property
    def label(self) -> str:
        """A short name for tables and messages, such as "xnnpack x4 at pi@raspberrypi"."""
        parts = [self.backend]
        if self.accelerator != "cpu":
            parts.append(self.accelerator)
        if self.precision == "float32":
            parts.append(self.precision)
        if self.delegate:
            parts.append(f"+ {Path(self.delegate).name}")
        if self.threads > 1:
            parts.append(f"x{self.threads}")
        if self.python:
            parts.append(f"in {self.python}")
        if self.host or self.port:
            parts.append(f"at {self.host or self.port}")
        return " ".join(parts)

    @property
    def uses_gpu(self) -> bool:
        """Whether LiteRT's GPU kernels run the model, on real hardware or not."""
        return self.accelerator in GPUS

    @property
    def is_float16(self) -> bool:
        """Whether it may compute in float16, whatever the model's types are."""
        return self.precision == "float16"

    @property
    def has_delegate(self) -> bool:
        """Whether a delegate, external or the backend's own, may take ops and fuse them."""
        return bool(self.delegate) or self.capabilities.has_own_delegate

    @property
    def may_wait(self) -> bool:
        """Whether an invoke may be waiting for a device rather than working on the CPU."""
        return bool(self.delegate) or self.accelerator != "cpu"

    @property
    def works_on_one_thread(self) -> bool:
        """Whether the thread that invokes does all the work, and waits for nothing but a CPU."""
        return self.threads == 1 and not self.may_wait

    @property
    def line_bytes_per_s(self) -> float | None:
        """The rate of the serial line to the runtime, if there is one."""
        return (self.baud or DEFAULT_BAUD) / BITS_PER_BYTE if self.port else None

    @property
    def undelegated(self) -> "RuntimeConfig":
        """The config of the kernels that run whatever no delegate takes."""
        backend = self.capabilities.fallback or self.backend
        return replace(self, backend=backend, delegate=None, delegate_option={})

    @property
    def with_builtin_kernels(self) -> "RuntimeConfig":
        """The config of backend builtin in the same place."""
        return replace(self, backend=BUILTIN.name, accelerator="cpu", precision=None)

    @property
    def options(self) -> dict[str, Any]:
        """The keywords that make this config."""
        return {option.name: getattr(self, option.name) for option in RUNTIME_OPTIONS}

    @property
    def settings(self) -> dict[str, Any]:
        """The fields as a result's `settings` hold them."""
        values = asdict(self)
        values["timeout_s"] = values.pop("timeout")
        del values["tuning"]
        return values


def _check_choice(name: str, value: str, known: Sequence[str]) -> None:
    if value not in known:
        raise UsageError(f"there is no {name} '{value}'", choices(value, known))


def sweep_configs(options: Mapping[str, Any]) -> list[RuntimeConfig]:
    """Make a config for each combination of the options that are lists, without repeats."""
    axes = [_axis(options.get(name)) for name in _ROW_ORDER]
    option_sets = [
        {**options, **dict(zip(_ROW_ORDER, values, strict=True))}
        for values in itertools.product(*axes)
    ]
    distinct: list[RuntimeConfig] = []
    for config in side_by_side(option_sets):
        if config not in distinct:
            distinct.append(config)
    return distinct


def _axis(value: object) -> list[Any]:
    if isinstance(value, list | tuple):
        return list(value) or [None]
    return [value]


def side_by_side(option_sets: Sequence[Mapping[str, Any]]) -> list[RuntimeConfig]:
    """Make a config for each set of options that one command compares.

    A flag is often meant for only some of them: `--backend micro --backend xnnpack --threads 4`.
    So each config ignores an option that it cannot use, if another of them can.
    """
    return [RuntimeConfig.of(_usable(options, option_sets)) for options in option_sets]


def _usable(options: Mapping[str, Any], option_sets: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """Copy one set of options, without those that are meant for the other sets."""
    usable = dict(options)
    backend = _named_backend(options)
    all_backends = [_named_backend(each) for each in option_sets]

    names_board = any(each.get("backend") == BOARD.name for each in option_sets)
    if names_board and options.get("backend") == MICRO.name:
        backend = MICRO  # Beside the board's own name, it means this computer's.
    if not backend.needs_port and any(each.needs_port for each in all_backends):
        usable["port"] = None
        usable["baud"] = None
    if backend.needs_port and not all(each.needs_port for each in all_backends):
        usable["host"] = None
        usable["python"] = None

    accelerators = {each.get("accelerator") for each in option_sets}
    if options.get("backend") is None and len(accelerators) > 1 and not backend.needs_port:
        usable["backend"] = COMPILED.name  # So that the CPU side differs in the device alone.
    if not backend.has_accelerators and any(each.has_accelerators for each in all_backends):
        usable["accelerator"] = None
    if usable.get("accelerator") not in GPUS and not accelerators.isdisjoint(GPUS):
        usable["precision"] = None

    has_other_backends = any(each is not backend for each in all_backends)
    has_single_thread = any(each.get("threads") == 1 for each in option_sets)
    if not backend.runtime.has_threads and (has_other_backends or has_single_thread):
        usable["threads"] = None

    only_others_can = not backend.loads_delegates and any(b.loads_delegates for b in all_backends)
    only_others_do = not _names_delegate(options) and any(map(_names_delegate, option_sets))
    if only_others_can or only_others_do:
        usable["delegate"] = None
        usable["delegate_option"] = None
    return usable


def _is_for_board(options: Mapping[str, Any]) -> bool:
    """Whether a port chooses the backend. With one, "micro" is the TFLite Micro on the board."""
    return options.get("port") not in _WITHOUT and options.get("backend") in (None, MICRO.name)


def _named_backend(options: Mapping[str, Any]) -> Backend:
    if _is_for_board(options):
        return BOARD
    # An unknown name is refused later, by the config.
    return BACKENDS.get(str(options.get("backend")), XNNPACK)


def _names_delegate(options: Mapping[str, Any]) -> bool:
    return options.get("delegate") not in _WITHOUT
