"""The test's hold on the rig: its port, its counts and its reset button."""

import ctypes
import multiprocessing
import os
import subprocess
import threading
import time
from multiprocessing.connection import Connection
from pathlib import Path

import litegauge

RUNNER = Path(litegauge.__file__).parent / "micro" / "firmware" / "runner"
RUNNER_SOURCES = sorted(RUNNER.glob("litegauge_*.c"))
STRICT_C = ("-std=c99", "-Wall", "-Wextra", "-Werror", "-pedantic", f"-I{RUNNER}")


def build_library(folder):
    """Compile the runner with the rig's hooks, and return the library's path."""
    library = str(Path(folder) / "runner.so")
    sources = [*RUNNER_SOURCES, Path(__file__).with_name("hooks.c")]
    subprocess.run(["cc", *STRICT_C, "-shared", "-fPIC", *sources, "-o", library], check=True)
    return library


class Counts(ctypes.Structure):
    """What the board has done, over all its resets."""

    _fields_ = [
        (name, ctypes.c_long) for name in ("boots", "polls", "received_bytes", "loads", "invokes")
    ]


class Rig:
    """A board behind `port`, which is a link to a pseudo-terminal. It starts again when it dies."""

    def __init__(self, library, port, switches):
        # Each start is a fork of one process that has made the slow imports.
        self._context = multiprocessing.get_context("forkserver")
        self._context.set_forkserver_preload(
            ["tflite_micro", "litegauge.model.file", "litegauge.micro.arena.kernel_table"]
        )
        self.port = str(port)
        self.counts = self._context.RawValue(Counts)
        self._library = library
        self._switches = switches
        self._ram = self._context.RawArray("c", switches.ram_bytes) if switches.keeps_ram else None
        self._lock = threading.Lock()
        self._is_closed = False
        self._plug_in()
        self._start()
        self._keeper = threading.Thread(target=self._keep_running, daemon=True)
        self._keeper.start()
        while self.counts.polls < 2 and self.counts.boots == 1:  # It has seen the port closed.
            time.sleep(0.005)

    def reset(self):
        """Press the reset button, and wait until the board starts again."""
        with self._lock:
            boots = self.counts.boots
            self._process.kill()
        while self.counts.boots == boots:
            time.sleep(0.005)

    def close(self):
        """Switch the board off, and take its port away."""
        with self._lock:
            self._is_closed = True
            self._process.kill()
        self._keeper.join()
        self._unplug()

    def _plug_in(self):
        import tty

        ours, theirs = os.openpty()
        tty.setraw(theirs)
        Path(self.port).symlink_to(os.ttyname(theirs))
        os.close(theirs)
        self._pty = Connection(ours)  # Only so that it can be handed to another process.

    def _unplug(self):
        Path(self.port).unlink(missing_ok=True)
        self._pty.close()

    def _start(self):
        self.counts.boots += 1
        arguments = (self._library, self._pty, self._switches, self.counts, self._ram)
        self._process = self._context.Process(target=_boot, args=arguments, daemon=True)
        self._process.start()

    def _keep_running(self):
        while True:
            self._process.join()
            with self._lock:
                if self._is_closed:
                    return
                if self._switches.vanishes:
                    self._unplug()
                    time.sleep(0.3)
                    self._plug_in()
                self._start()


def _boot(*arguments):
    from rig.firmware import boot  # It imports the wheel, which the tests' own process must not.

    boot(*arguments)
