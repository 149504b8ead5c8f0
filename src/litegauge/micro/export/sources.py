"""The text of the files that `export` writes. All but the resolver compile as C and as C++."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath

from litegauge.micro.export.self_test import Vector
from litegauge.micro.fit.result import TargetFit
from litegauge.micro.targets import ALIGNMENT
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry
from litegauge.model.file import Model
from litegauge.model.formats import c_writer
from litegauge.model.formats.c_writer import comment
from litegauge.units import dims

_C_LINKAGE = '#ifdef __cplusplus\nextern "C" {{\n#endif\n\n{}\n#ifdef __cplusplus\n}}\n#endif\n'

_RESOLVER = """\
#include "tensorflow/lite/micro/micro_mutable_op_resolver.h"

using {stem}_op_resolver = tflite::MicroMutableOpResolver<{count}>;
{notes}
inline TfLiteStatus {stem}_add_ops({stem}_op_resolver& resolver) {{
{calls}  return kTfLiteOk;
}}
"""
_RUNNER = """\
#ifdef __cplusplus
/* Call this just after AllocateTensors. A model with state then needs a fresh interpreter. */
template <typename Interpreter>
bool {stem}_self_test(Interpreter& interpreter) {{
  int status = 0;
  for (int run = 0; run < {macro}_TEST_INVOKES; ++run) {{
    for (int i = 0; i < {macro}_TEST_INPUTS; ++i) {{
      {stem}_test_fill(i, interpreter.input(i)->data.data);
    }}
    status = interpreter.Invoke();
  }}
  for (int i = 0; status == 0 && i < {macro}_TEST_OUTPUTS; ++i) {{
    status = !{stem}_test_matches(i, interpreter.output(i)->data.data);
  }}
  return status == 0;
}}
#endif
"""
_CLOSE = """\
  if (output == {number}) {{
    for (size_t i = 0; i < {count}; ++i) {{
      double got = ((const {kind}*)data)[i], expected = {values}[i];
      bool is_same = got == expected || (got != got && expected != expected);
      if (!is_same && !(fabs(got - expected) <= {tolerance})) return false;
    }}
    return true;
  }}
"""


@dataclass(frozen=True)
class Firmware:
    """Each method gives files by name. `stem` starts every name in them."""

    model: Model
    stem: str

    def data(self, target: str, fit: TargetFit, variables: int) -> dict[str, str]:
        stem, macro = self.stem, self.stem.upper()
        lines = [f'#define {macro}_SHA256 "{self.model.sha256}"', ""]
        if fit.min_arena_bytes is not None:
            lines.append(comment(f"For {target}. Align the arena to {ALIGNMENT} bytes."))
        lines += map(comment, fit.reasons)
        if fit.min_arena_bytes is not None:
            lines += [
                f"#define {macro}_MIN_ARENA_BYTES {fit.min_arena_bytes}",
                f"#define {macro}_ARENA_BYTES {fit.recommended_arena_bytes} /* With a margin. */",
            ]
        declarations = (
            f"extern const unsigned char {stem}_data[];\n"
            f"extern const unsigned int {stem}_data_len;\n"
        )
        lines += [
            "",
            comment("The slots to give MicroResourceVariables::Create, in that same arena."),
            f"#define {macro}_RESOURCE_VARIABLES {variables}",
            "",
            _C_LINKAGE.format(declarations),
        ]
        source = (
            f'#include "{stem}_data.h"\n\n#include <stdalign.h>\n\n'
            + c_writer.array(f"{stem}_data", self.model.data, align=ALIGNMENT)
            + f"const unsigned int {stem}_data_len = {self.model.size_bytes};\n"
        )
        return self._header("data", "\n".join(lines)) | self._source("data", source)

    def resolver(self, methods: list[str], missing: list[str]) -> dict[str, str]:
        """`missing` are the ops without a kernel. The resolver has room for each."""
        calls = "".join(f"  TF_LITE_ENSURE_STATUS(resolver.{name}());\n" for name in methods)
        notes = "".join(f"\n{comment(f'Register your own kernel for {op}.')}" for op in missing)
        text = _RESOLVER.format(
            stem=self.stem,
            count=max(1, len(methods) + len(missing)),
            notes=notes,
            calls=calls or "  (void)resolver;\n",
        )
        return self._header("ops", text)

    def self_test(self, entry: Entry, vector: Vector) -> dict[str, str]:
        stem, macro = self.stem, self.stem.upper()
        fill = f"void {stem}_test_fill(int input, void* data)"
        matches = f"bool {stem}_test_matches(int output, const void* data)"
        declarations = (
            f"{comment('Copy the test values into an input tensor.')}\n{fill};\n"
            f"{comment('Whether an output tensor is within its tolerance.')}\n{matches};\n"
        )
        header = [
            "#include <stdbool.h>\n",
            f"#define {macro}_TEST_INPUTS {len(vector.inputs)}",
            f"#define {macro}_TEST_OUTPUTS {len(vector.expected)}",
            f"#define {macro}_TEST_INVOKES {vector.invokes}\n",
            _C_LINKAGE.format(declarations),
            _RUNNER.format(stem=stem, macro=macro),
        ]
        copies = "".join(
            f"  if (input == {n}) memcpy(data, {stem}_test_input_{n}, {values.nbytes});\n"
            for n, values in enumerate(vector.inputs)
        )
        checks = "".join(map(self._check, range(len(vector.expected)), vector.expected))
        source = [
            f'#include "{stem}_self_test.h"\n\n{c_writer.INCLUDES}#include <string.h>\n',
            *self._arrays(entry, vector),
            f"{fill} {{\n{copies or _unused('input')}}}\n",
            f"{matches} {{\n{checks or _unused('output')}  return false;\n}}\n",
        ]
        return self._header("self_test", "\n".join(header)) | self._source(
            "self_test", "\n".join(source)
        )

    def _arrays(self, entry: Entry, vector: Vector) -> Iterator[str]:
        sides = (entry.inputs, vector.inputs, "input"), (entry.outputs, vector.expected, "expected")
        for ports, arrays, role in sides:
            for port, values in zip(ports, arrays, strict=True):
                about = comment(f"The {port}: {dims(values.shape)} {port.tensor.type}.")
                name = f"{self.stem}_test_{role}_{port.position}"
                text = f"{about}\n{c_writer.array(name, values, qualifiers='static const')}"
                if role == "expected" and _is_measured(values):
                    tolerance = vector.tolerances[port.position]
                    text += (
                        f"static const double {self._tolerance(port.position)} = {tolerance!r};\n"
                    )
                yield text

    def _check(self, number: int, values: Array) -> str:
        name = f"{self.stem}_test_expected_{number}"
        if not _is_measured(values):
            return f"  if (output == {number}) return memcmp(data, {name}, {values.nbytes}) == 0;\n"
        kind, tolerance = c_writer.element_type(values), self._tolerance(number)
        return _CLOSE.format(
            number=number, count=values.size, kind=kind, values=name, tolerance=tolerance
        )

    def _tolerance(self, number: int) -> str:
        return f"{self.stem}_test_tolerance_{number}"

    def _header(self, part: str, body: str) -> dict[str, str]:
        guard = f"{self.stem}_{part}_H_".upper()
        text = f"#ifndef {guard}\n#define {guard}\n\n{body}\n#endif\n"
        return {f"{self.stem}_{part}.h": self._title + text}

    def _source(self, part: str, body: str) -> dict[str, str]:
        return {f"{self.stem}_{part}.cc": self._title + body}

    @property
    def _title(self) -> str:
        # Without its folder, so that the files do not differ from one checkout to the next.
        return (
            comment(f"Written by litegauge export from {PurePath(self.model.name).name}.") + "\n\n"
        )


def _is_measured(values: Array) -> bool:
    """Whether a double holds each value. Other outputs must match to the byte."""
    exact = ("int8", "uint8", "int16", "uint16", "int32", "uint32", "float32", "float64")
    return values.size > 0 and values.dtype.name in exact


def _unused(argument: str) -> str:
    return f"  (void){argument};\n  (void)data;\n"
