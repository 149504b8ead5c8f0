"""The text of the files that `export` writes, from the templates in `templates/`.

All but the resolver compile as C and as C++.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import PurePath
from typing import TYPE_CHECKING

from litegauge.hardware.struct_sizes import ARENA_ALIGNMENT
from litegauge.micro.export.self_test_values import SelfTestValues
from litegauge.micro.fit.result import TargetFit
from litegauge.micro.resolver import registrations, resolver_method
from litegauge.model.analysis.state import resource_variables
from litegauge.model.dtypes import Array
from litegauge.model.file import Model
from litegauge.model.formats import c_writer
from litegauge.units import dims

if TYPE_CHECKING:
    import jinja2

_DATA_TEMPLATES = ("data.h", "data.cc")
_RESOLVER_TEMPLATES = ("ops.h",)
_SELF_TEST_TEMPLATES = ("self_test.h", "self_test.cc")
_FIT_IN_A_DOUBLE = ("int8", "uint8", "int16", "uint16", "int32", "uint32", "float32", "float64")


class Sources:
    """The source files for one model. Each method returns texts by their file names.

    `stem` starts the name of every file, and of every identifier in them.
    """

    def __init__(self, model: Model, stem: str) -> None:
        self.model = model
        self.stem = stem

    @property
    def registrations(self) -> list[str]:
        """The methods of MicroMutableOpResolver that the resolver calls."""
        return registrations(self.model.graph)

    @property
    def file_names(self) -> list[str]:
        """The names of all the files that an export may write or delete."""
        templates = (*_DATA_TEMPLATES, *_RESOLVER_TEMPLATES, *_SELF_TEST_TEMPLATES)
        return [f"{self.stem}_{template}" for template in templates]

    @property
    def self_test_names(self) -> list[str]:
        """The names of the self-test's files, whether or not there is a self-test."""
        return [f"{self.stem}_{template}" for template in _SELF_TEST_TEMPLATES]

    def data(
        self, target_name: str, fit: TargetFit, *, external_variables: bool = False
    ) -> dict[str, str]:
        """The model as an array, and the size of its arena on one target."""
        return self._render(
            _DATA_TEMPLATES,
            model=self.model,
            target_name=target_name,
            fit=fit,
            alignment=ARENA_ALIGNMENT,
            resource_variables=resource_variables(self.model.graph),
            external_variables=external_variables,
        )

    def resolver(self) -> dict[str, str]:
        """The op resolver. It has room for a kernel of the user's for each op that lacks one."""
        # A custom op may have a builtin's name, and then each needs a slot.
        ops = {(op.name, op.custom): op for _, _, op in self.model.graph.operators()}
        missing_ops = [op.name for op in ops.values() if resolver_method(op) is None]
        return self._render(
            _RESOLVER_TEMPLATES, methods=self.registrations, missing_ops=missing_ops
        )

    def self_test(self, test: SelfTestValues) -> dict[str, str]:
        """The self-test's values, and the functions that run it."""
        return self._render(
            _SELF_TEST_TEMPLATES,
            test=test,
            poisoned_bytes=_poisoned_bytes(test),
            includes=c_writer.INCLUDES,
        )

    def _render(self, templates: Sequence[str], **values: object) -> dict[str, str]:
        shared = {
            "stem": self.stem,
            "STEM": self.stem.upper(),
            # Without its folder, so that the files do not differ from one checkout to the next.
            "model_name": PurePath(self.model.name).name,
        }
        texts = {}
        for name in templates:
            template = template_environment("litegauge.micro.export").get_template(f"{name}.jinja")
            texts[f"{self.stem}_{name}"] = template.render(shared | values)
        return texts


def _poisoned_bytes(test: SelfTestValues) -> dict[int, int]:
    """How much of each output to spoil before a step, by position.

    Only what an invoke writes anew: another output may hold state, or be a constant in flash.
    """
    written = {index for op in test.entry.subgraph.operators for index in op.outputs}
    sizes = {}
    for port in test.entry.outputs:
        if port.index in written and not (port.tensor.variable or port.tensor.constant):
            checked_bytes = max(outputs[port.position].nbytes for outputs in test.expected)
            sizes[port.position] = max(min(checked_bytes, port.tensor.nbytes), 0)
    return sizes


@cache
def template_environment(package: str) -> "jinja2.Environment":
    """The templates of C source in a package's folder `templates`."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(package),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    # Any text from a model must go through `comment`, which keeps it from becoming code.
    environment.globals.update(
        comment=c_writer.comment,
        array=c_writer.array,
        element_type=c_writer.element_type,
        dims=dims,
    )
    environment.tests["with_tolerance"] = _has_tolerance
    return environment


def _has_tolerance(output: Array) -> bool:
    """Whether an output is compared as doubles. Any other must match to the byte."""
    return output.size > 0 and output.dtype.name in _FIT_IN_A_DOUBLE
