"""The process that plays the board, from one start to the next reset."""

import ctypes
import hashlib
import sys
import time
import traceback
from ctypes import CFUNCTYPE, POINTER, c_int, c_size_t, c_uint32, c_void_p

from litegauge.micro.arena.kernel_table import BUILTIN_KERNELS, CUSTOM_KERNELS
from rig.engine import Engine
from rig.line import Line, reset

HOOKS = {
    "read": CFUNCTYPE(c_size_t, c_void_p, c_size_t),
    "write": CFUNCTYPE(None, c_void_p, c_size_t),
    "ticks": CFUNCTYPE(c_uint32),
    "load": CFUNCTYPE(c_int, c_void_p, c_void_p, c_uint32, c_uint32),
    "unload": CFUNCTYPE(None),
    "used_bytes": CFUNCTYPE(c_uint32),
    "tensor": CFUNCTYPE(c_void_p, c_int, c_uint32, POINTER(c_uint32)),
    "invoke": CFUNCTYPE(c_int),
}


def boot(library, pty, switches, counts, kept_ram):
    runner = ctypes.CDLL(library)
    ram = kept_ram or ctypes.create_string_buffer(switches.ram_bytes)
    line = Line(pty.fileno(), switches, counts)
    engine = Engine(runner, line, switches, counts, ram)

    def read(address, capacity):
        data = line.read(capacity)
        ctypes.memmove(address, data, len(data))
        return len(data)

    def write(address, count):
        line.write(ctypes.string_at(address, count))

    def crash(unraisable):
        """Make an exception in a hook show in the test's error."""
        lines = traceback.format_exception(unraisable.exc_value)
        line.write("".join(reversed(lines)).encode())
        reset()

    sys.unraisablehook = crash
    port = {"read": read, "write": write}
    hooks = {name: kind(port.get(name) or getattr(engine, name)) for name, kind in HOOKS.items()}
    for name, hook in hooks.items():
        c_void_p.in_dll(runner, f"hook_{name}").value = ctypes.cast(hook, c_void_p).value

    flash = switches.flash_model
    runner.rig_link_flash(flash, len(flash), hashlib.sha256(flash).digest())
    ops = " ".join(sorted({*BUILTIN_KERNELS, *CUSTOM_KERNELS} - set(switches.lacks_ops)))
    line.write(b"\xf8\x80ROM boot\r\n\x1b[0;32mI (31) main: starting\x1b[0m\r\n")
    if switches.boot_seconds:
        time.sleep(switches.boot_seconds)
        line.overflow(room=0)
    name = switches.name.encode()
    runner.rig_run(name, ops.encode(), switches.tick_hz, switches.tick_bits, ram, len(ram))
