"""The flags that commands share, as decorators. Each becomes the keyword of the same name.

Those that choose a runtime or a model's inputs are made from the rows of `options/table.py`.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any, Protocol, TypeVar

import click

from litegauge.cli.globs import FILES
from litegauge.cli.parameters import FILE, PairsOption, one_or_more_files, parse_range, parse_shape
from litegauge.options.table import INPUT_OPTIONS, OPTIONS, RUNTIME_OPTIONS, Option, flag_of

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Any other kind of value stays text, which the library reads.
_CLICK_TYPES = {"int": click.INT, "float": click.FLOAT, "path": FILE, "path or arrays": FILES}
_PAIR_PARSERS = {"shape": parse_shape, "range": parse_range}


class FlagDecorator(Protocol):
    """A decorator that adds flags or arguments to a command."""

    def __call__(self, function: _Function, /) -> _Function: ...


def combined(*decorators: FlagDecorator) -> FlagDecorator:
    """Make one decorator of several. --help lists their flags in this order."""

    def apply(function: _Function, /) -> _Function:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def runtime(
    *, repeatable: Collection[str] = (), default_backends: str | None = None
) -> FlagDecorator:
    """The flags that choose a runtime, and where it runs.

    Args:
        repeatable: The options of which the command takes a list.
        default_backends: What runs without --backend, in words, unless it is the usual default.
    """
    flags = []
    for option in _runtime_options(default_backends):
        is_repeatable = option.name in repeatable
        if is_repeatable:
            option = replace(option, summary=f"{option.summary} Repeatable.")
        flags.append(_flag(option, is_repeatable=is_repeatable))
    return combined(*flags)


def for_each_side() -> FlagDecorator:
    """The runtime and input flags of compare: one that is given twice is for A, and then for B."""
    options = (*_runtime_options(None), *INPUT_OPTIONS)
    return combined(*(_flag(option, is_repeatable=True) for option in options))


def runtime_for_each_side() -> FlagDecorator:
    """The runtime flags of evaluate: one that is given twice is for A, and then for B."""
    return combined(*(_flag(option, is_repeatable=True) for option in _runtime_options(None)))


def target(help: str, *, repeatable: bool = False) -> FlagDecorator:
    """The flag --target. The targets' names take the place of {targets} in `help`."""
    from litegauge.hardware.targets import TARGETS

    *others, last = TARGETS
    names = f"{', '.join(others)} or {last}"
    return _hardware_flag("--target", "T", help.format(targets=names), lambda: TARGETS, repeatable)


def board(help: str, *, repeatable: bool = False) -> FlagDecorator:
    """The flag --board."""
    return _hardware_flag("--board", "B", help, _board_names, repeatable)


def clock(*, repeatable: bool = False) -> FlagDecorator:
    """The flag --clock."""
    help = "The processor's clock (default: the board's)."
    return _hardware_flag("--clock", "64MHz", help, tuple, repeatable)


def build(*, repeatable: bool = False) -> FlagDecorator:
    """The flag --build."""
    from litegauge.hardware.targets import BUILDS

    help = "How the firmware is compiled: default, release (no assertions) or size (-Os)."
    return _hardware_flag("--build", "NAME", help, lambda: BUILDS, repeatable)


def _hardware_flag(
    flag: str, metavar: str, help: str, values: Callable[[], Iterable[str]], repeatable: bool
) -> FlagDecorator:
    """Make a flag whose `values` the shell completes. The library checks what is given."""

    def complete(_: click.Context, __: click.Parameter, start: str) -> list[str]:
        return [value for value in values() if value.startswith(start.lower())]

    settings: dict[str, Any] = {"multiple": True, "callback": _list_or_none} if repeatable else {}
    return click.option(flag, metavar=metavar, help=help, shell_complete=complete, **settings)


def _board_names() -> Iterable[str]:
    from litegauge.hardware.boards import all_boards

    return all_boards()


def _runtime_options(default_backends: str | None) -> list[Option]:
    """The table's rows, with the default backend added to the help, as it varies by command."""
    backend = OPTIONS["backend"]
    default = default_backends or backend.default
    summary = f"{backend.summary.removesuffix('.')} (default: {default})."
    with_default = replace(backend, summary=summary)
    return [with_default if option is backend else option for option in RUNTIME_OPTIONS]


def _flag(option: Option, *, is_repeatable: bool = False) -> FlagDecorator:
    """Make the flag for a row of the table. A repeatable one gives a list, or None if unused."""
    settings: dict[str, Any] = {"help": option.summary, "metavar": option.metavar}
    if option.kind == "bool":
        settings.update(is_flag=True)
    elif option.kind == "mapping":
        parse = _PAIR_PARSERS.get(option.name)
        settings.update(cls=PairsOption, parse=parse, for_each_side=is_repeatable)
    else:
        settings.update(type=_click_type(option))
        if is_repeatable and option.name == "threads":
            settings.update(type=click.STRING, metavar="N,...", multiple=True, callback=_counts)
        elif is_repeatable or option.kind == "numbers":
            settings.update(multiple=True, callback=_list_or_none)
        elif option.kind == "path or arrays":
            help = f"{option.summary} Repeatable."
            settings.update(multiple=True, callback=_files_or_none, help=help)
    return click.option(flag_of(option.name), **settings)


def _click_type(option: Option) -> Any:
    if option.choices:
        return click.Choice(option.choices, case_sensitive=False)
    return _CLICK_TYPES.get(option.kind, click.STRING)


def _list_or_none(_: click.Context, __: click.Parameter, values: Sequence[Any]) -> list[Any] | None:
    return list(values) or None


def _counts(_: click.Context, __: click.Parameter, values: Sequence[str]) -> list[int] | None:
    """Read "1,2,4" as if the flag were given once for each number."""
    try:
        return [int(word) for value in values for word in value.split(",")] or None
    except ValueError:
        raise click.BadParameter(f"'{','.join(values)}' is not of the form 4 or 1,2,4") from None


def _files_or_none(_: click.Context, __: click.Parameter, paths: Sequence[str]) -> Any:
    return one_or_more_files(paths)


model: FlagDecorator = click.argument("model", type=FILE)
inputs = combined(*(_flag(option) for option in INPUT_OPTIONS))
signature = _flag(OPTIONS["signature"])
timeout = _flag(OPTIONS["timeout"])
baud = _flag(OPTIONS["baud"])
tensor_output: FlagDecorator = click.option(
    "-o",
    "--output",
    type=FILE,
    metavar="FILE",
    help="Write the tensors to .npz, .npy, .csv, .txt (name:v,v,v) or .bin.",
)
external_variables: FlagDecorator = click.option(
    "--external-variables",
    is_flag=True,
    help="The table of resource variables is outside the arena, as in ESPHome.",
)
stateful: FlagDecorator = click.option(
    "--stateful", is_flag=True, help="Keep the model's state from case to case."
)
base: FlagDecorator = click.option(
    "--base",
    type=_click_type(OPTIONS["backend"]),
    metavar="B",
    help="The backend to trust (default: reference).",
)
tolerances = combined(
    click.option("--strict", is_flag=True, help="Call any difference a mismatch."),
    click.option(
        "--atol",
        type=float,
        metavar="X",
        help="Allow an error this large, in stored values (1 is one step of an int8 tensor).",
    ),
    click.option(
        "--rtol", type=float, metavar="X", help="Also allow this share of each trusted value."
    ),
)
