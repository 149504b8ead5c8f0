"""Each public function, class and method has an entry for each parameter in its docstring."""

import enum
import inspect
import re

import pytest

import litegauge
import litegauge.testing


def public_callables():
    """Yield the path, the function and the docstring of everything that takes parameters."""
    for package in (litegauge, litegauge.testing):
        for name in package.__all__:
            path = f"{package.__name__}.{name}"
            value = getattr(package, name)
            if inspect.isclass(value):
                yield from methods(path, value)
            elif callable(value):
                yield path, value, inspect.getdoc(value)


def methods(path, cls):
    if issubclass(cls, enum.Enum):
        return
    for name, member in inspect.getmembers(cls):
        if not (inspect.isfunction(member) or inspect.ismethod(member)):
            continue
        if name == "__init__":
            # A class documents the constructor that it defines, and not one that it inherits.
            owner = next(each for each in cls.__mro__ if name in vars(each))
            yield path, member, f"{owner.__doc__}\n{member.__doc__}"
        elif not name.startswith("_") and member.__module__.startswith("litegauge"):
            yield f"{path}.{name}", member, inspect.getdoc(member)


@pytest.mark.parametrize(
    ("function", "docstring"),
    [
        pytest.param(function, docstring, id=path)
        for path, function, docstring in public_callables()
    ],
)
def test_the_docstring_names_each_parameter(function, docstring):
    assert docstring
    documented = set(re.findall(r"^ +\*{0,2}(\w+):", docstring, re.MULTILINE))
    names = [name for name in inspect.signature(function).parameters if not name.startswith("_")]
    assert [name for name in names if name != "self" and name not in documented] == []
