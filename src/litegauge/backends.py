"""What each runtime and each backend can do.

Other code asks these records for a capability, and never compares a backend's name.
"""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Runtime:
    """A library that runs .tflite models: LiteRT or TFLite Micro."""

    name: str
    version_key: Literal["litert", "micro"]  # The field of a `Machine` that holds its version.
    is_optional: bool  # Its package exists for some platforms only.
    resizes: bool  # Its inputs can take other shapes than the stored ones.
    has_threads: bool
    has_strings: bool
    uses_arena: bool  # It takes all its memory from one buffer, whose size is fixed at load.
    runs_any_subgraph: bool  # Otherwise it invokes only subgraph 0.
    checks_quantization: bool  # It refuses the defects that `defects.repaired` mends.
    checks_at_invoke: bool  # Its kernels may first say during the invoke that they lack a type.


LITERT = Runtime(
    name="LiteRT",
    version_key="litert",
    is_optional=False,
    resizes=True,
    has_threads=True,
    has_strings=True,
    uses_arena=False,
    runs_any_subgraph=True,
    checks_quantization=True,
    checks_at_invoke=False,
)
TFLITE_MICRO = Runtime(
    name="TFLite Micro",
    version_key="micro",
    is_optional=True,
    resizes=False,
    has_threads=False,
    has_strings=False,
    uses_arena=True,
    runs_any_subgraph=False,
    checks_quantization=False,
    checks_at_invoke=True,
)


@dataclass(frozen=True, kw_only=True)
class Backend:
    """A runtime with one set of kernels: what `--backend` chooses."""

    name: str
    runtime: Runtime
    session_type: str = "worker"  # A key of `session.opening.SESSION_TYPES`.

    needs_port: bool = False  # It is at the other end of a serial line.
    loads_delegates: bool = False  # It takes an external delegate library.
    has_accelerators: bool = False  # It can run on a GPU or an NPU.
    # It has a delegate of its own, which takes what ops it can and may fuse them.
    has_own_delegate: bool = False
    # The backend whose kernels run the ops that its own delegate leaves, if it can be named.
    fallback: str | None = None
    # It reaches a subgraph, and its inputs and outputs, only through a signature.
    needs_signature: bool = False
    port_types: tuple[str, ...] | None = None  # The input and output types, if it lacks some.

    # The runtime is on a device that times it in its own ticks. Nothing else runs there, and
    # no call from Python lies inside a timed invoke.
    has_own_clock: bool = False
    # Each session is a new process with a memory layout of its own, so timings are sampled
    # over several. Otherwise every session reaches the same running program.
    has_fresh_processes: bool = True
    # The runtime times each op of an invoke itself, so a profile needs no slices.
    has_native_profiler: bool = False

    @property
    def stands_in_for_device(self) -> bool:
        """Whether it runs a microcontroller's runtime, but gives a computer's times."""
        return self.runtime is TFLITE_MICRO and not self.has_own_clock


XNNPACK = Backend(
    name="xnnpack", runtime=LITERT, loads_delegates=True, has_own_delegate=True, fallback="builtin"
)
BUILTIN = Backend(name="builtin", runtime=LITERT, loads_delegates=True)
REFERENCE = Backend(name="reference", runtime=LITERT, loads_delegates=True)
MICRO = Backend(name="micro", runtime=TFLITE_MICRO)
COMPILED = Backend(
    name="compiled",
    runtime=LITERT,
    has_accelerators=True,
    has_own_delegate=True,
    needs_signature=True,
    port_types=("float32", "float16", "bfloat16", "int64", "int32", "int8", "uint8", "bool"),
)
BOARD = Backend(
    name="board",
    runtime=TFLITE_MICRO,
    session_type="board",
    needs_port=True,
    has_own_clock=True,
    has_fresh_processes=False,
    has_native_profiler=True,
)

BACKENDS = {each.name: each for each in (XNNPACK, BUILTIN, REFERENCE, MICRO, COMPILED, BOARD)}


def recorded_backend(name: str | None) -> Backend:
    """Look up the backend that a result names.

    A saved result may name one that this version lacks. It is then described as the default.
    """
    return BACKENDS.get(name or "", XNNPACK)
