"""Where and on what a worker runs."""

import itertools
import os
import shlex
import sys
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, TypedDict

from litegauge.errors import UsageError, choices
from litegauge.files import PathLike
from litegauge.session.process import BOOT_ARGUMENTS, tied
from litegauge.units import parse_seconds

BACKENDS = ("xnnpack", "builtin", "reference", "micro", "compiled")
ACCELERATORS = ("cpu", "gpu", "npu")
MAX_THREADS = 1024
DEFAULT_TIMEOUT = 60.0
_OPTIONAL = ("delegate", "python", "host")


class RuntimeOptions(TypedDict, total=False):
    """The keywords that choose a runtime, but for its backend. None means the default."""

    threads: int | None
    delegate: PathLike | None
    delegate_option: Mapping[str, str] | None
    accelerator: str | None
    python: PathLike | None
    host: str | None
    timeout: float | str | None


class TargetOptions(RuntimeOptions, total=False):
    backend: str | None


@dataclass(frozen=True)
class RuntimeConfig:
    backend: str = "xnnpack"
    threads: int = 1
    delegate: str | None = None
    delegate_option: Mapping[str, str] = field(default_factory=dict)
    accelerator: str = "cpu"
    python: str | None = None
    host: str | None = None
    timeout: float = DEFAULT_TIMEOUT  # Seconds for one load or one invoke.
    tuning: Mapping[str, Any] = field(default_factory=dict)  # Keywords for the wheel itself.

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "RuntimeConfig":
        """The target that a command's keywords describe. Other keywords are ignored."""
        given = {key: options[key] for key in TargetOptions.__annotations__ if key in options}
        given = {key: value for key, value in given.items() if value is not None}
        for key in ("delegate", "python"):
            if isinstance(given.get(key), os.PathLike):
                given[key] = os.fspath(given[key])
        # Where an option is repeated, this is how one of its values says "without".
        given = {k: v for k, v in given.items() if k not in _OPTIONAL or v not in ("none", "")}
        if "timeout" in given:
            given["timeout"] = parse_seconds(given["timeout"])
        if given.get("accelerator", "cpu") != "cpu":
            given.setdefault("backend", "compiled")
        return cls(**given)

    def __post_init__(self) -> None:
        for name, known in (("backend", BACKENDS), ("accelerator", ACCELERATORS)):
            if (value := getattr(self, name)) not in known:
                raise UsageError(f"there is no {name} '{value}'", choices(value, known))
        if type(self.threads) is not int or not 1 <= self.threads <= MAX_THREADS:
            raise UsageError(f"--threads must be 1 to {MAX_THREADS:,}, not {self.threads!r}")
        if not self.timeout > 0:
            raise UsageError("--timeout must be more than 0 seconds")
        if self.backend == "micro" and self.threads != 1:
            raise UsageError("TFLite Micro runs on one thread", "Leave out --threads.")
        if self.accelerator != "cpu" and self.backend != "compiled":
            raise UsageError(
                f"backend {self.backend} cannot use the {self.accelerator}",
                "Use --backend compiled.",
            )
        self._check_delegate()
        if self.host is not None and (
            not self.host.isprintable() or self.host[:1] in ("", "-") or " " in self.host
        ):
            raise UsageError(f"'{self.host}' is not a host", "Write it like pi@raspberrypi.")

    def _check_delegate(self) -> None:
        if self.delegate_option and not self.delegate:
            raise UsageError("--delegate-option needs --delegate")
        if self.delegate and self.backend in ("micro", "compiled"):
            raise UsageError(
                f"backend {self.backend} cannot load a delegate",
                "Use --backend xnnpack, builtin or reference.",
            )
        # A bare name is for the system's loader to find.
        is_path = self.delegate and Path(self.delegate).name != self.delegate
        if is_path and not self.host and not Path(str(self.delegate)).is_file():
            raise UsageError(f"there is no delegate library at {self.delegate}", "Check the path.")

    @property
    def label(self) -> str:
        """A short name for tables and messages."""
        parts = [self.backend]
        parts += [self.accelerator] if self.accelerator != "cpu" else []
        parts += [f"+ {Path(self.delegate).name}"] if self.delegate else []
        parts += [f"x{self.threads}"] if self.threads > 1 else []
        parts += [f"in {self.python}"] if self.python else []
        parts += [f"at {self.host}"] if self.host else []
        return " ".join(parts)

    @property
    def may_wait(self) -> bool:
        """Whether a run may be waiting for a device rather than working on the CPU."""
        return bool(self.delegate) or self.accelerator != "cpu"

    @property
    def undelegated(self) -> "RuntimeConfig":
        """The same runtime, with the kernels that run whatever no delegate takes."""
        backend = "builtin" if self.backend == "xnnpack" else self.backend
        return replace(self, backend=backend, delegate=None, delegate_option={})

    @property
    def settings(self) -> dict[str, Any]:
        values = asdict(self)
        values["timeout_s"] = values.pop("timeout")
        del values["tuning"]
        return values

    @property
    def command(self) -> list[str]:
        if not self.host:
            return [self.python or sys.executable, *BOOT_ARGUMENTS]
        # ssh hands its command to a shell. That starts in the home folder, so ~/ can be dropped.
        python = self.python or "python3"
        python = f".{python[1:]}" if python.startswith("~/") else python
        python = f"./{python}" if python.startswith("-") else python
        remote = "exec " + shlex.join([python, *BOOT_ARGUMENTS])
        # A prompt would wait unseen, and a silent link must not wait for the timeout.
        options = ("BatchMode=yes", "ConnectTimeout=15", "ServerAliveInterval=5")
        return tied(["ssh", "-T", *(f"-o{option}" for option in options), "--", self.host, remote])


def matrix(options: Mapping[str, Any]) -> list[RuntimeConfig]:
    """A target for each combination of the options that are lists."""
    axes = {
        key: list(value) or [None] if isinstance(value, list | tuple) else [value]
        for key in ("host", "python", "backend", "accelerator", "threads")
        for value in [options.get(key)]
    }
    combinations = itertools.product(*axes.values())
    found = together([{**options, **dict(zip(axes, each, strict=True))} for each in combinations])
    return [config for place, config in enumerate(found) if config not in found[:place]]


def together(sets: Sequence[Mapping[str, Any]]) -> list[RuntimeConfig]:
    """A target for each set of options. Each ignores an option that only the others can use."""
    backends = {each.get("backend") for each in sets}
    has_delegate = [each.get("delegate") not in (None, "none", "") for each in sets]
    configs = []
    for each, delegated in zip(sets, has_delegate, strict=True):
        chosen, backend = dict(each), each.get("backend")
        if backend is None and len({other.get("accelerator") for other in sets}) > 1:
            chosen["backend"] = "compiled"
        is_swept = len(backends) > 1 or any(other.get("threads") == 1 for other in sets)
        if backend == "micro" and is_swept:
            chosen["threads"] = None
        if backend != "compiled" and "compiled" in backends:
            chosen["accelerator"] = None
        cannot = backend in ("micro", "compiled") and backends - {"micro", "compiled"}
        if cannot or (any(has_delegate) and not delegated):
            chosen["delegate"] = chosen["delegate_option"] = None
        configs.append(RuntimeConfig.of(chosen))
    return configs
