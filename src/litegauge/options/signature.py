"""Spell out a public function's shared options in its signature and its docstring."""

import functools
import inspect
import textwrap
from collections.abc import Callable
from typing import Any, TypeVar, cast

from litegauge.errors import check_keywords
from litegauge.options.table import OPTIONS
from litegauge.options.values import with_streams

_Function = TypeVar("_Function", bound=Callable[..., Any])
_DOC_WIDTH = 96


def shared_options(group: type, *, takes_others: bool = False) -> Callable[[_Function], _Function]:
    """Decorate a function that declares `**options: Unpack[group]`.

    Type checkers and editors expand `Unpack` by themselves. This does the same for `help()` and
    `inspect.signature`, and refuses any keyword that is not listed, unless `takes_others` is set.
    """
    names = [name for name in OPTIONS if name in group.__annotations__]

    def decorate(function: _Function) -> _Function:
        declared = inspect.signature(function)
        *own, others = declared.parameters.values()
        parameters = own + [_parameter(name, group) for name in names]
        known = [parameter.name for parameter in parameters]
        if takes_others:
            parameters.append(others.replace(annotation=others.empty))

        @functools.wraps(function)
        def checked(*arguments: Any, **keywords: Any) -> Any:
            __tracebackhide__ = True  # pytest then points at the caller of a failed assertion.
            if not takes_others:
                check_keywords(function.__name__, keywords, known)
            return function(*arguments, **with_streams(keywords))

        vars(checked)["__signature__"] = declared.replace(parameters=parameters)
        checked.__doc__ = f"{inspect.getdoc(function) or ''}\n\n{_documentation(names)}"
        return cast(_Function, checked)

    return decorate


def _parameter(name: str, group: type) -> inspect.Parameter:
    # The groups keep their annotations as source text, which also reads best in help().
    declared = group.__annotations__[name]
    annotation = getattr(declared, "__forward_arg__", declared)
    keyword_only = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(name, keyword_only, default=None, annotation=annotation)


def _documentation(names: list[str]) -> str:
    lines = ["Keyword Args:"]
    for name in names:
        option = OPTIONS[name]
        entry = f"{name}: {option.doc or option.summary}"
        lines += textwrap.wrap(entry, _DOC_WIDTH, initial_indent=" " * 4, subsequent_indent=" " * 8)
    return "\n".join(lines)
