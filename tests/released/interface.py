"""List what users' programs can depend on, one fact a line.

`make interface` runs this file, which adds the facts that are new to interface.txt. No line may
ever leave that file: each one is a promise of some release.
"""

import enum
import inspect
from importlib import import_module
from pathlib import Path

import click
import msgspec

import litegauge
import litegauge.testing
from litegauge.catalog.kinds import KINDS, result_type
from litegauge.cli.main import cli
from litegauge.cli.upstream import Tool

FILE = Path(__file__).with_name("interface.txt")


def stored_facts():
    return set(FILE.read_text("utf-8").splitlines())


def current_facts():
    return {*_python_facts(), *_command_facts(), *_result_facts()}


def _python_facts():
    for package in (litegauge, litegauge.testing):
        for name in package.__all__:
            path = f"{package.__name__}.{name}"
            value = getattr(package, name)
            yield path
            if inspect.isclass(value):
                yield from _class_facts(path, value)
            elif callable(value):
                yield from _parameter_facts(path, value)


def _class_facts(path, cls):
    for base in cls.__mro__[1:]:
        if base.__module__ == "builtins" and base is not object:
            yield f"{path} is a {base.__name__}"
    if issubclass(cls, enum.Enum):
        yield from (f"{path}.{member.name} = {member.value!r}" for member in cls)
        return
    for owner in cls.__mro__:
        if not owner.__module__.startswith("litegauge"):
            continue
        for name in (*vars(owner), *inspect.get_annotations(owner)):
            member = getattr(cls, name, None)
            is_function = inspect.isfunction(member) or inspect.ismethod(member)
            is_special = name.startswith("__") and is_function
            if name.startswith("_") and not is_special:
                continue
            yield f"{path}.{name}"
            if is_function and (name == "__init__" or not is_special):
                yield from _parameter_facts(f"{path}.{name}", member)


def _parameter_facts(path, function):
    parameters = [
        each for each in inspect.signature(function).parameters.values() if each.name != "self"
    ]
    for position, parameter in enumerate(parameters):
        if parameter.kind is parameter.VAR_KEYWORD:
            yield f"{path}(**)"
        elif parameter.kind is parameter.VAR_POSITIONAL:
            yield f"{path}(*)"
        else:
            default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
            place = "" if parameter.kind is parameter.KEYWORD_ONLY else f" at position {position}"
            yield f"{path}({parameter.name}{default}){place}"


def _command_facts():
    context = click.Context(cli)
    for name in cli.list_commands(context):
        command = cli.get_command(context, name)
        path = f"litegauge {name}"
        yield path
        if isinstance(command, Tool):
            for flag in getattr(import_module(command.module), "FLAGS", ()):
                yield f"{path} {flag.example}"
        arguments = [each for each in command.params if isinstance(each, click.Argument)]
        for position, argument in enumerate(arguments):
            yield f"{path} argument {position}"
            yield from _value_facts(f"{path} argument {position}", argument)
        for option in command.params:
            for flag in option.opts if isinstance(option, click.Option) else ():
                yield f"{path} {flag}" if option.is_flag else f"{path} {flag} VALUE"
                yield from _value_facts(f"{path} {flag}", option)


def _value_facts(path, parameter):
    if isinstance(parameter, click.Argument) and not parameter.required:
        yield f"{path} is optional"
    if isinstance(parameter, click.Option) and parameter.required:
        yield f"{path} is required"
    if parameter.multiple or parameter.nargs == -1:
        yield f"{path} is repeatable"
    for choice in getattr(parameter.type, "choices", ()):
        yield f"{path} {choice}"


def _result_facts():
    for kind in KINDS:
        found = msgspec.inspect.type_info(result_type(kind))
        yield from _key_facts(f"result {kind}: ", found)


def _key_facts(prefix, found):
    """The JSON keys of a record and of those inside it, and its other attributes."""
    for name in dir(found.cls):
        if not name.startswith("_"):
            yield f"{prefix}{name}"
    for field in found.fields:
        for inner in _records_in(field.type):
            if not issubclass(inner.cls, litegauge.Result):  # Each kind is listed once.
                yield from _key_facts(f"{prefix}{field.encode_name}.", inner)


def _records_in(found):
    if isinstance(found, msgspec.inspect.StructType):
        yield found
    for inner in getattr(found, "types", ()):
        yield from _records_in(inner)
    for name in ("item_type", "value_type"):
        if hasattr(found, name):
            yield from _records_in(getattr(found, name))


if __name__ == "__main__":
    FILE.write_text("\n".join(sorted(stored_facts() | current_facts())) + "\n", "utf-8")
