"""The microcontroller builds whose arenas litegauge computes.

The command line reads this module for its help, so it must import nothing heavy.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from litegauge.hardware.struct_sizes import ARM_EABI, ILP32, MemoryLayout


class EspNn(Enum):
    """Which of ESP-NN's code a build gets. That depends on the chip and on the version."""

    GENERIC = auto()  # Plain C.
    S3 = auto()
    S3_1_1_2 = auto()
    P4 = auto()


@dataclass(frozen=True, eq=False, kw_only=True)
class KernelLibrary:
    """The kernels that a build has in place of some of TFLite Micro's reference kernels."""

    versions: str  # Of TFLite Micro and of these kernels.
    is_cmsis_nn: bool = False
    # CMSIS-NN takes other code paths with Arm's DSP extension, and others again with Helium.
    has_dsp: bool = False
    has_helium: bool = False
    esp_nn: EspNn | None = None
    # By the name of a reference kernel's struct: the size of what this library keeps instead.
    replaced_structs: Mapping[str, int] = field(default_factory=dict)


REFERENCE_KERNELS = KernelLibrary(versions="tflite-micro 90b983c2b with its reference kernels")

CMSIS_NN_PLAIN = KernelLibrary(
    versions="tflite-micro 90b983c2b with CMSIS-NN 4ab83cc3",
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
CMSIS_NN_DSP = replace(CMSIS_NN_PLAIN, has_dsp=True)
CMSIS_NN_HELIUM = replace(CMSIS_NN_DSP, has_helium=True)

ESP_NN_GENERIC = KernelLibrary(
    versions="esp-tflite-micro 1.4.0 with ESP-NN 1.2.3",
    esp_nn=EspNn.GENERIC,
    # Each is the NodeData of the kernel's file in kernels/esp_nn/.
    replaced_structs={"OpDataConv": 60, "SoftmaxParams": 64},
)
ESP_NN_S3 = replace(ESP_NN_GENERIC, esp_nn=EspNn.S3)
ESP_NN_P4 = replace(ESP_NN_GENERIC, esp_nn=EspNn.P4)
ESP_NN_S3_1_1_2 = replace(
    ESP_NN_GENERIC, esp_nn=EspNn.S3_1_1_2, versions="esp-tflite-micro 1.4.0 with ESP-NN 1.1.2"
)
# The same sources as the ESP targets, without ESP-NN.
PORT_REFERENCE_KERNELS = KernelLibrary(versions="esp-tflite-micro 1.4.0 with its reference kernels")


@dataclass(frozen=True, eq=False)
class Target:
    """A build of TFLite Micro. Rules ask for its layout and its kernels, never for its name."""

    name: str
    layout: MemoryLayout
    kernels: KernelLibrary
    basis: str  # Sentences on what its figures hold for, and on how they were checked.

    @property
    def library(self) -> str:
        """The names and versions of the runtime and its kernels."""
        return self.kernels.versions

    def sizeof(self, type_name: str) -> int:
        """The bytes of a type in `struct_sizes`, or of what the kernels keep in its place."""
        return self.kernels.replaced_structs.get(type_name, self.layout.sizes[type_name])


_ARM_BASIS = (
    "The figures hold for tflite-micro 90b983c2b and CMSIS-NN 4ab83cc3, built with "
    "arm-none-eabi GCC 12.2.1, and a 16-byte aligned arena. They were checked under emulation "
    "(QEMU), not on boards. Other versions, other compilers and vendors' kernels are unmeasured."
)
_RV32_BASIS = (
    "The figures hold for the reference kernels of the TFLite Micro in esp-tflite-micro 1.4.0, "
    "built with GCC 12.2 for rv32imac, and a 16-byte aligned arena. They were checked under "
    "emulation (QEMU), not on boards. Other versions and vendors' kernels are unmeasured."
)
_GENERIC_STAND_IN = "with the same kernels, and agree with four figures reported from a real ESP32"
_VECTOR_STAND_IN = "that sized the buffers as this chip does but never ran its kernels"


def _esp_target(name: str, kernels: KernelLibrary, stand_in: str) -> Target:
    basis = (
        f"The figures hold for {kernels.versions}, and a 16-byte aligned arena. Check your "
        "version in dependencies.lock: ESP-NN after 1.2.3 is unmeasured and may need more. They "
        f"were checked under emulation (QEMU), on a RISC-V build {stand_in}. "
        "Do not size an arena by arena_used_bytes(), which can be too small."
    )
    return Target(name, ILP32, kernels, basis)


# What fit, shrink and export judge without --target. Never add to these: one more could fail a
# user's gate, and change the files that shrink and export write.
DEFAULT_TARGETS = (
    Target("cortex-m4", ARM_EABI, REFERENCE_KERNELS, _ARM_BASIS),
    Target("cortex-m4-cmsis", ARM_EABI, CMSIS_NN_DSP, _ARM_BASIS),
    Target("cortex-m55-cmsis", ARM_EABI, CMSIS_NN_HELIUM, _ARM_BASIS),
)
# A new target goes here.
_NAMED_TARGETS = (
    Target("cortex-m0plus-cmsis", ARM_EABI, CMSIS_NN_PLAIN, _ARM_BASIS),
    Target("rv32", ILP32, PORT_REFERENCE_KERNELS, _RV32_BASIS),
    _esp_target("esp32", ESP_NN_GENERIC, _GENERIC_STAND_IN),
    _esp_target("esp32-s3", ESP_NN_S3, _VECTOR_STAND_IN),
    _esp_target("esp32-s3-nn112", ESP_NN_S3_1_1_2, _VECTOR_STAND_IN),
    _esp_target("esp32-p4", ESP_NN_P4, _VECTOR_STAND_IN),
)
# How the firmware is compiled. That changes its time and its code's size, but not its arena.
BUILDS = ("default", "release", "size")
# All that --target can name.
TARGETS = {target.name: target for target in (*DEFAULT_TARGETS, *_NAMED_TARGETS)}
