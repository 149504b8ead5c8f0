"""The first code that a worker runs. Its text is sent ahead of the package that it installs."""

from __future__ import annotations

import contextlib
import gc
import importlib.machinery
import os
import signal
import sys
from types import ModuleType
from typing import Any

READY = b"litegauge worker ready\n"
# Written to the log after each request, so that the parent can tell whose lines are whose.
LOG_MARK = "\x1e"
# The environment variable that names a descriptor for the runtime's standard output. Without it,
# that output joins the log.
OUTPUT_VARIABLE = "LITEGAUGE_OUTPUT_DESCRIPTOR"
PACKAGE = "litegauge_worker"


class _SourceImporter:
    """Imports the worker's modules from the source that the parent sent."""

    def __init__(self, sources: dict[str, str]) -> None:
        self.sources = {f"{PACKAGE}.{name}": text for name, text in sources.items()}
        self.sources[PACKAGE] = ""

    def find_spec(self, name: str, *_: object) -> importlib.machinery.ModuleSpec | None:
        if name not in self.sources:
            return None
        loader: Any = self
        return importlib.machinery.ModuleSpec(name, loader, is_package=name == PACKAGE)

    def create_module(self, spec: object) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        exec(compile(self.sources[module.__name__], module.__name__, "exec"), vars(module))


def boot(sources: dict[str, str], expects_litert: bool) -> None:
    """Prepare the process, then serve. `sources` has the text of each module, by its name."""
    # The runtimes print to descriptor 1, so the protocol moves off it before they load.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(int(os.environ.pop(OUTPUT_VARIABLE, 2)), 1)
    replies.write(READY)
    replies.flush()
    # `python -c` searches the current folder, where a user's random.py would shadow the real one.
    sys.path[:] = [entry for entry in sys.path if entry]
    # numpy's idle BLAS threads would otherwise spin on the cores being measured.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    if sys.platform == "linux":
        import ctypes
        import resource

        # Die with the parent even inside an invoke that holds the GIL (PR_SET_PDEATHSIG).
        ctypes.CDLL(None).prctl(1, signal.SIGKILL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # Crashes are expected: leave no cores.
    if sys.platform == "win32":
        # Ctrl-C cannot interrupt the parent's read there, so it ends this process, even mid-invoke.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # No collection may land inside a timed invoke. The requests make no cycles.
    gc.disable()
    sys.meta_path.insert(0, _SourceImporter(sources))
    server = importlib.import_module(f"{PACKAGE}.server")
    if expects_litert:
        with contextlib.suppress(Exception):  # The first request will meet it again, and report it.
            importlib.import_module(f"{PACKAGE}.litert")
    server.serve(replies, LOG_MARK)
