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


def _option(name: str, text: str, repeatable: bool, **settings: Any) -> Callable[[F], F]:
    if repeatable:
        settings |= {"multiple": True, "callback": lambda _, __, values: list(values) or None}
    return click.option(f"--{name}", help=text, **settings)


def _pairs(
    name: str, form: str, parse: Callable[[str], Any], text: str, twice: bool, *, last: bool = False
) -> Callable[[F], F]:
    """A repeatable NAME=VALUE option, as a dict. With `last`, only the name may hold '='.

    With `twice` there are two dicts, and a name that is repeated has another value in the second.
    """

    def collect(_: click.Context, __: click.Parameter, items: tuple[str, ...]) -> Any:
        found: dict[str, list[Any]] = {}
        for item in items:
            key, equals, value = item.rpartition("=") if last else item.partition("=")
            try:
                if not equals:
                    raise ValueError(item)
                found.setdefault(key, []).append(parse(value))
            except ValueError:
                raise click.BadParameter(f"'{item}' is not of the form {form}") from None
            if len(found[key]) > 1 + twice:
                raise click.BadParameter(f"'{key}' is given {'three times' if twice else 'twice'}")
        sides = [{key: values[side] for key, values in found.items()} for side in (0, -1)]
        return (sides if twice else sides[0]) if found else None

    return click.option(f"--{name}", metavar=form, multiple=True, callback=collect, help=text)


def target(
    *several: str, backend: str = "default: xnnpack", twice: bool = False
) -> Callable[[F], F]:
    """Where and on what the worker runs. The options named in `several` may be repeated."""

    def option(name: str, text: str, **settings: Any) -> Callable[[F], F]:
        text += " Repeatable." * (name in several)
        return _option(name, text, twice or name in several, **settings)

    backends = click.Choice(BACKENDS, case_sensitive=False)
    devices = click.Choice(("cpu", "gpu", "npu"), case_sensitive=False)
    return group(
        option("backend", f"{', '.join(BACKENDS)} ({backend}).", type=backends, metavar="B"),
        option("threads", "Threads for the runtime (default: 1).", type=int, metavar="N"),
        option("accelerator", "The device for backend compiled.", type=devices),
        option("delegate", "An external delegate to apply.", type=FILE, metavar="LIBRARY"),
        _pairs("delegate-option", "KEY=VALUE", str, "An option for the delegate.", twice),
        option("python", "Run the runtime in this Python.", type=FILE, metavar="PATH"),
        option("host", "Run the runtime there, through ssh.", metavar="USER@DEVICE"),
        option("timeout", "Limit for one load or invoke (default: 60).", metavar="SECONDS"),
    )


def _signature(twice: bool) -> Callable[[F], F]:
    return _option("signature", "The signature to use.", twice, metavar="KEY")


def _generated(twice: bool) -> Callable[[F], F]:
    kinds = click.Choice(("uniform", "gaussian"), case_sensitive=False)
    return group(
        _signature(twice),
        _pairs("shape", "NAME=1x64x64x3", _shape, "The shape of an input.", twice, last=True),
        _pairs(
            "range", "NAME=LOW,HIGH", _range, "The range of a generated input.", twice, last=True
        ),
        _option("distribution", "Of generated inputs (default: uniform).", twice, type=kinds),
        _option("seed", "Seed of generated inputs (default: 0).", twice, type=int, metavar="N"),
    )


def _given(twice: bool) -> Callable[[F], F]:
    return group(
        _option("inputs", "Read all inputs from this file.", twice, type=FILE, metavar="FILE"),
        _pairs("input", "NAME=FILE", str, "Read one input from a file.", twice),
        _option("quantize", "Quantize floats given for a quantized input.", False, is_flag=True),
    )


model = click.argument("model", type=FILE)
signature, generated, given = _signature(False), _generated(False), _given(False)
for_each_side = group(target(twice=True), _generated(True), _given(True))
tensor_output = click.option(
    "-o",
    "--output",
    type=FILE,
    metavar="FILE",
    help="Write the tensors to .npz, .npy, .csv, .txt (name:v,v,v) or .bin.",
)
stateful = click.option(
    "--stateful", is_flag=True, help="Keep the model's state from case to case."
)
base = click.option(
    "--base",
    type=click.Choice(BACKENDS, case_sensitive=False),
    metavar="B",
    help="The backend to trust (default: reference).",
)
tolerances = group(
    click.option("--strict", is_flag=True, help="Call any difference a mismatch."),
    click.option("--atol", type=float, metavar="X", help="Allow this much, in stored values."),
    click.option("--rtol", type=float, metavar="X", help="Allow this share of each base value."),
)
