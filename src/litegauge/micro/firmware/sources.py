"""The text of the files that `firmware` writes.

The runner, the engine and the sketch go to the top of the folder, which is all that the Arduino
IDE compiles. The other ports go to `ports/`.
"""

from pathlib import Path, PurePath

from litegauge.hardware.struct_sizes import ARENA_ALIGNMENT
from litegauge.micro.export.sources import template_environment
from litegauge.model.file import Model

_HERE = Path(__file__).parent
_PORTS = ("Makefile", "mps2_an386.c", "mps2_an386.ld", "posix.c")
_TEMPLATES = ("litegauge_config.h", "litegauge_ops.h", "litegauge_model.c")


def sources(
    sketch_name: str, model: Model | None, methods: dict[str, str], ram_bytes: int | None
) -> dict[str, str]:
    """The texts by their paths in the folder. `methods` has the resolver's method for each op."""
    copied = {sketch_name: _HERE / "ports" / "arduino.ino"}
    for folder in ("runner", "engine"):
        copied |= {path.name: path for path in sorted((_HERE / folder).glob("litegauge_*"))}
    copied |= {f"ports/{name}": _HERE / "ports" / name for name in _PORTS}
    texts = {name: path.read_text("ascii") for name, path in copied.items()}

    environment = template_environment("litegauge.micro.firmware")
    for name in _TEMPLATES:
        texts[name] = environment.get_template(f"{name}.jinja").render(
            model=model,
            model_name=PurePath(model.name).name if model else None,
            alignment=ARENA_ALIGNMENT,
            methods=methods,
            ram_bytes=ram_bytes,
        )
    return texts
