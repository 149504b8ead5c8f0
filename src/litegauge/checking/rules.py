"""The options in force for one model: what it runs on, and its budgets."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from litegauge.accuracy.evaluate.gates import Limits
from litegauge.errors import UsageError
from litegauge.hardware.choice import choose_targets
from litegauge.micro.fit.budgets import choose_budgets
from litegauge.numerics.tolerance import user_tolerance
from litegauge.options.table import OPTIONS
from litegauge.session.config import RuntimeConfig
from litegauge.tensors.case_sources import MAX_CASES
from litegauge.tensors.checked_options import whole_number
from litegauge.units import parse_bytes, parse_seconds, parse_share

HARDWARE = ("target", "board", "clock", "build")
FIT_BUDGETS = ("max_arena", "max_flash", "max_latency")
BASELINE_BUDGETS = ("max_size_growth", "max_arena_growth", "fail_if_slower", "max_drop")


class Growth(NamedTuple):
    """By how much a size may exceed the baseline's: a share of that, or else bytes."""

    share: float
    size_bytes: int

    @classmethod
    def of(cls, value: float | str) -> "Growth":
        """Read "5%" or 0.05 as a share, and "2KiB" or 2048 as bytes."""
        if isinstance(value, float) or str(value).strip().endswith("%"):
            return cls(parse_share(value), 0)
        return cls(0.0, parse_bytes(value))

    def allowed_bytes(self, before: int) -> int:
        """The most that a size of `before` bytes may grow by."""
        return int(round(before * self.share, 6)) + self.size_bytes


@dataclass(frozen=True)
class Rules:
    """The keywords of `check` that have a value for one model."""

    options: Mapping[str, Any]

    def get(self, name: str) -> Any:
        """An option's value, or None."""
        return self.options.get(name)

    def pick(self, *names: str) -> dict[str, Any]:
        """Those of these options that have a value, as keywords for another command."""
        return {name: self.options[name] for name in names if name in self.options}

    @property
    def shared(self) -> dict[str, Any]:
        """The options that choose the runtime and the inputs."""
        return self.pick(*OPTIONS)

    @property
    def config(self) -> RuntimeConfig:
        """What the model runs on."""
        return RuntimeConfig.of(self.options)

    @property
    def needs_fit(self) -> bool:
        """Whether anything is asked about a microcontroller."""
        return bool(self.pick(*HARDWARE, *FIT_BUDGETS, "max_arena_growth"))

    @property
    def needs_evaluate(self) -> bool:
        """Whether anything is asked about accuracy."""
        return bool(self.pick("labels", "min_accuracy", "max_drop"))

    @property
    def may_be_unsure(self) -> bool:
        """Whether a gate that rests on statistics may stay undecided, and not fail the model."""
        return not self.get("fail_if_unsure")

    def check_values(self) -> None:
        """Raise UsageError for a bad value now, rather than once for each model later."""
        RuntimeConfig.of(self.options)
        choice = choose_targets(**self.pick(*HARDWARE))
        if "max_latency" in self.options and choice.clock_hz is None:
            raise UsageError(
                "--max-latency limits the estimated time on a board, and there is none",
                "Give --board, or --target and --clock. For the measured time, use --max-median.",
            )
        choose_budgets(choice, **self.pick(*FIT_BUDGETS))
        user_tolerance(self.get("strict"), self.get("atol"), self.get("rtol"))
        Limits.of(self.get("min_accuracy"), self.get("max_drop"), False, side_count=2)
        for growth in self.pick("max_size_growth", "max_arena_growth").values():
            Growth.of(growth)
        if "fail_if_slower" in self.options:
            parse_share(self.options["fail_if_slower"])
        if "max_median" in self.options:
            parse_seconds(self.options["max_median"], need_unit=True)
        if "cases" in self.options:
            whole_number(self.options["cases"], "--cases", 1, MAX_CASES)
