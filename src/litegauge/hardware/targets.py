"""The microcontroller builds whose arenas litegauge computes.

The command line reads this module for its help, so it must import nothing heavy.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from litegauge.hardware.struct_sizes import ARM_EABI, MemoryLayout

BASIS = (
    "The figures hold for tflite-micro 90b983c2b and CMSIS-NN 4ab83cc3, built with "
    "arm-none-eabi GCC 12.2.1, and a 16-byte aligned arena. They were checked under emulation "
    "(QEMU), not on boards. Other cores (M7, M33, ESP32, RISC-V) and vendors' kernels are "
    "unmeasured."
)


@dataclass(frozen=True, eq=False, kw_only=True)
class KernelLibrary:
    """The kernels that a build has in place of some of TFLite Micro's reference kernels."""

    is_cmsis_nn: bool = False
    has_helium: bool = False  # With Arm's vector extension, CMSIS-NN takes other code paths.
    # By the name of a reference kernel's struct: the size of what this library keeps instead.
    replaced_structs: Mapping[str, int] = field(default_factory=dict)


REFERENCE_KERNELS = KernelLibrary()
CMSIS_NN = KernelLibrary(
    is_cmsis_nn=True,
    # Each is the OpData of the kernel's file in kernels/cmsis_nn/, unless it is named here.
    replaced_structs={
        "OpDataBatchMatmul": 36,
        "OpDataConv": 60,
        "OpDataFullyConnected": 72,
        "OpDataLSTM": 912,
        "OpDataPooling": 36,
        "OpDataSvdf": 40,  # CmsisNnOpDataSvdf
        "SoftmaxParams": 64,  # CMSISNNSoftmaxParams
        "transpose_conv.cc OpData": 76,
    },
)
CMSIS_NN_HELIUM = replace(CMSIS_NN, has_helium=True)


@dataclass(frozen=True, eq=False)
class Target:
    """A build of TFLite Micro. Rules ask for its layout and its kernels, never for its name."""

    name: str
    layout: MemoryLayout
    kernels: KernelLibrary

    def sizeof(self, type_name: str) -> int:
        """The bytes of a type in `struct_sizes`, or of what the kernels keep in its place."""
        return self.kernels.replaced_structs.get(type_name, self.layout.sizes[type_name])


# What fit, shrink and export judge without --target. Never add to these: one more could fail a
# user's gate, and change the files that shrink and export write.
DEFAULT_TARGETS = (
    Target("cortex-m4", ARM_EABI, REFERENCE_KERNELS),
    Target("cortex-m4-cmsis", ARM_EABI, CMSIS_NN),
    Target("cortex-m55-cmsis", ARM_EABI, CMSIS_NN_HELIUM),
)
# All that --target can name. A new target goes here.
TARGETS = {target.name: target for target in DEFAULT_TARGETS}
