"""The options that commands share. Each reaches the library as the keyword of the same name."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])
Decorator = Callable[[F], F]

BACKENDS = ("xnnpack", "builtin", "reference", "micro", "compiled")
FILE = click.Path(readable=False)  # For completion only: the library explains a bad path.


def group(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def apply(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def _shape(text: str) -> tuple[int, ...]:
    if text.strip().lower() == "scalar":
        return ()
    return tuple(int(n) for n in re.split(r"\s*[xX,\u00d7]\s*", text.strip(" []()").rstrip(",")))


def _range(text: str) -> tuple[float, float]:
    low, high = (int(n) if n.strip(" +-").isdigit() else float(n) for n in text.split(","))
    return low, high


def _pairs(
    flag: str, form: str, parse: Callable[[str], Any], text: str, *, last: bool = False
) -> Callable[[F], F]:
    """A repeatable NAME=VALUE option, as a dict. With `last`, only the name may hold '='."""

    def collect(_: click.Context, __: click.Parameter, items: tuple[str, ...]) -> Any:
        found = {}
        for item in items:
            name, equals, value = item.rpartition("=") if last else item.partition("=")
            try:
                if not equals:
                    raise ValueError(item)
                if name in found:
                    raise click.BadParameter(f"'{name}' is given twice")
                found[name] = parse(value)
            except ValueError:
                raise click.BadParameter(f"'{item}' is not of the form {form}") from None
        return found or None

    return click.option(flag, metavar=form, multiple=True, callback=collect, help=text)


def target(*several: str, backend: str = "default: xnnpack") -> Callable[[F], F]:
    """Where and on what the worker runs. The options named in `several` may be repeated."""

    def option(name: str, text: str, **settings: Any) -> Callable[[F], F]:
        if name not in several:
            return click.option(f"--{name}", help=text, **settings)
        return click.option(
            f"--{name}",
            help=f"{text} Repeatable.",
            multiple=True,
            callback=lambda _, __, values: list(values) or None,
            **settings,
        )

    backends = click.Choice(BACKENDS, case_sensitive=False)
    devices = click.Choice(("cpu", "gpu", "npu"), case_sensitive=False)
    return group(
        option("backend", f"{', '.join(BACKENDS)} ({backend}).", type=backends, metavar="B"),
        option("threads", "Threads for the runtime (default: 1).", type=int, metavar="N"),
        option("accelerator", "The device for backend compiled.", type=devices),
        option("delegate", "An external delegate to apply.", type=FILE, metavar="LIBRARY"),
        _pairs("--delegate-option", "KEY=VALUE", str, "An option for the delegate."),
        option("python", "Run the runtime in this Python.", type=FILE, metavar="PATH"),
        option("host", "Run the runtime there, through ssh.", metavar="USER@DEVICE"),
        option("timeout", "Limit for one load or invoke (default: 60).", metavar="SECONDS"),
    )


signature = click.option("--signature", metavar="KEY", help="The signature to use.")

generated = group(
    signature,
    _pairs("--shape", "NAME=1x64x64x3", _shape, "The shape of an input.", last=True),
    _pairs("--range", "NAME=LOW,HIGH", _range, "The range of a generated input.", last=True),
    click.option(
        "--distribution",
        type=click.Choice(("uniform", "gaussian"), case_sensitive=False),
        help="Of generated inputs (default: uniform).",
    ),
    click.option("--seed", type=int, metavar="N", help="Seed of generated inputs (default: 0)."),
)

given = group(
    click.option("--inputs", type=FILE, metavar="FILE", help="Read all inputs from this file."),
    _pairs("--input", "NAME=FILE", str, "Read one input from a file."),
    click.option("--quantize", is_flag=True, help="Quantize floats given for a quantized input."),
)

model = click.argument("model", type=FILE)
