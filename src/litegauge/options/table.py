"""The one table of shared options.

The command line, `Params` and the public functions' signatures and docstrings are all made from
it. It imports nothing heavy, so that `--help` is quick.
"""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from litegauge.backends import BACKENDS, XNNPACK

# A driver that imitates a GPU on the CPU runs the GPU's kernels, but its times are not a GPU's.
SOFTWARE_GPU = "software-gpu"
GPUS = ("gpu", SOFTWARE_GPU)
ACCELERATORS = ("cpu", "gpu", "npu", SOFTWARE_GPU)
PRECISIONS = ("float16", "float32")
DISTRIBUTIONS = ("uniform", "gaussian")
RESIZE_MODES = ("stretch", "crop", "pad")
DEFAULT_TIMEOUT = 60.0
DEFAULT_BAUD = 115_200

ValueKind: TypeAlias = Literal[
    "bool",
    "int",
    "float",
    "str",
    "path",
    "duration",
    "mapping",
    "path or arrays",
    "numbers",
    "function",
]


@dataclass(frozen=True)
class Option:
    """A keyword of the public functions, which is also a flag of the command line."""

    name: str
    kind: ValueKind
    summary: str  # For `--help`.
    doc: str = ""  # For the docstrings, where Python needs other words than `summary`.
    metavar: str | None = None
    default: object = None
    choices: tuple[str, ...] = ()
    is_swept: bool = False  # `bench` takes a list of values, and makes a row for each.
    # "none" switches it off. That is how one of the values of a repeated flag says "without".
    can_be_none: bool = False


RUNTIME_OPTIONS = (
    Option(
        "backend",
        "str",
        f"{', '.join(BACKENDS)}.",
        doc=f"The runtime and its kernels: {', '.join(BACKENDS)}.",
        metavar="B",
        default=XNNPACK.name,
        choices=tuple(BACKENDS),
        is_swept=True,
    ),
    Option(
        "threads",
        "int",
        "Threads for the runtime (default: 1).",
        metavar="N",
        default=1,
        is_swept=True,
    ),
    Option(
        "accelerator",
        "str",
        "The device for backend compiled.",
        doc=f"The device for backend compiled: {', '.join(ACCELERATORS)}.",
        default="cpu",
        choices=ACCELERATORS,
        is_swept=True,
    ),
    Option(
        "precision",
        "str",
        "Of a GPU's arithmetic (default: float16).",
        doc='The type in which a GPU computes: "float16" (the default) or "float32".',
        choices=PRECISIONS,
        is_swept=True,
    ),
    Option(
        "delegate",
        "path",
        "An external delegate to apply.",
        doc="The shared library of an external delegate to apply.",
        metavar="LIBRARY",
        can_be_none=True,
    ),
    Option(
        "delegate_option",
        "mapping",
        "An option for the delegate.",
        doc="The delegate's options, by name.",
        metavar="KEY=VALUE",
    ),
    Option(
        "python",
        "path",
        "Run the runtime in this Python.",
        metavar="PATH",
        is_swept=True,
        can_be_none=True,
    ),
    Option(
        "host",
        "str",
        "Run the runtime there, through ssh.",
        doc='Run the runtime on this machine, through ssh: "user@device".',
        metavar="USER@DEVICE",
        is_swept=True,
        can_be_none=True,
    ),
    Option(
        "port",
        "str",
        "Run on the board at this serial port.",
        doc=(
            'Run on the board at this serial port: "/dev/ttyACM0", "COM3" or a pyserial URL. '
            "It needs the runner that `firmware` writes."
        ),
        metavar="PORT",
        is_swept=True,
        can_be_none=True,
    ),
    Option("baud", "int", f"The port's speed (default: {DEFAULT_BAUD}).", metavar="N"),
    Option(
        "timeout",
        "duration",
        "Limit for one load or invoke (default: 60).",
        doc='The limit for one load or invoke: seconds, or text such as "5min" (default: 60).',
        metavar="SECONDS",
        default=DEFAULT_TIMEOUT,
    ),
)

INPUT_OPTIONS = (
    Option(
        "signature",
        "str",
        "The signature to use.",
        doc="The key of the signature to use. Without it, subgraph 0 runs.",
        metavar="KEY",
    ),
    Option(
        "shape",
        "mapping",
        "The shape of an input.",
        doc='The shapes to run with, by input name or position: {"image": (1, 64, 64, 3)}.',
        metavar="NAME=1x64x64x3",
    ),
    Option(
        "range",
        "mapping",
        "The range of a generated input.",
        doc='The ranges of generated inputs, by name or position: {"image": (0, 255)}.',
        metavar="NAME=LOW,HIGH",
    ),
    Option(
        "distribution",
        "str",
        "Of generated inputs (default: uniform).",
        doc='The distribution of generated inputs: "uniform" (the default) or "gaussian".',
        default="uniform",
        choices=DISTRIBUTIONS,
    ),
    Option("seed", "int", "Seed of generated inputs (default: 0).", metavar="N", default=0),
    Option(
        "inputs",
        "path or arrays",
        "Tensor files, images, WAV files or folders of them.",
        doc=(
            "Values for all inputs: a tensor file, an image, a WAV file or a folder; a list of "
            "those, whose cases run in order; a list with an array for each input, or a mapping "
            "by name; or an iterable of cases, or a function that returns one."
        ),
        metavar="PATH",
    ),
    Option(
        "input",
        "mapping",
        "Read one input from a file or folder.",
        doc="Files or arrays for some inputs, by name or position. The others are generated.",
        metavar="NAME=FILE",
    ),
    Option("quantize", "bool", "Quantize floats given for a quantized input.", default=False),
    Option(
        "resize",
        "str",
        "How images get the input's size (default: stretch).",
        doc='How images get the input\'s size: "stretch" (the default), "crop" or "pad".',
        choices=RESIZE_MODES,
    ),
    Option(
        "normalize",
        "numbers",
        "Give (pixel - MEAN) / STD, for pixels of 0 to 255. One pair, or three joined by ':'.",
        doc=(
            "Give the model (pixel - mean) / std, for pixels from 0 to 255: (127.5, 127.5), or "
            "such a pair for each channel."
        ),
        metavar="MEAN,STD",
    ),
    Option("bgr", "bool", "Give images as blue, green, red.", default=False),
    Option(
        "hop",
        "int",
        "Samples from one frame of a WAV file to the next (default: a frame).",
        metavar="N",
    ),
    Option(
        "preprocess",
        "function",
        "Read each input file with your own function.",
        doc=(
            'A function, or "FILE.py:FUNCTION", that takes the path of each input file. It '
            "returns a case, or yields several."
        ),
        metavar="FILE.py:FUNCTION",
    ),
)

OPTIONS = {option.name: option for option in (*RUNTIME_OPTIONS, *INPUT_OPTIONS)}
SWEPT = tuple(option.name for option in RUNTIME_OPTIONS if option.is_swept)


def flag_of(keyword: str) -> str:
    """Spell a keyword as its flag: `max_time` as --max-time."""
    return "--" + keyword.replace("_", "-")
