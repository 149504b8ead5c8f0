"""What the benchmark scripts share. Each takes the folder of public models as its argument."""

import contextlib
import statistics
import subprocess
import sys
import time
from pathlib import Path

LITEGAUGE = str(Path(sys.executable).with_name("litegauge"))


def model(name):
    if len(sys.argv) < 2:
        sys.exit("Give the folder of public models: make benchmarks MODELS=folder")
    return str(Path(sys.argv[1]) / name)


def seconds(work):
    """The wall time of a function, or of a command that must succeed."""
    start = time.perf_counter()
    if callable(work):
        work()
    else:
        subprocess.run(work, check=True, capture_output=True)
    return time.perf_counter() - start


def interleaved(*works, rounds=5):
    """The median seconds of each piece of work, taken in turns so that drift hits them alike."""
    times = [[seconds(work) for work in works] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def peak_bytes(command):
    """The peak resident memory of a command's largest process."""
    # A small go-between runs it, since a child inherits its parent's peak.
    script = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, capture_output=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    peak = int(subprocess.check_output([sys.executable, "-c", script, *command]))
    return peak * (1 if sys.platform == "darwin" else 1024)


def report(what, figure, *, at_most=None, at_least=None):
    """Print a figure beside its target, if it has one."""
    verdict = ""
    if at_most is not None:
        verdict = f"at most {at_most:g}: {'met' if figure <= at_most else 'MISSED'}"
    if at_least is not None:
        verdict = f"at least {at_least:g}: {'met' if figure >= at_least else 'MISSED'}"
    print(f"{what:62} {figure:9.4g}  {verdict}".rstrip(), flush=True)


@contextlib.contextmanager
def _busy_core():
    work = "import numpy as n\nx = n.ones(2**22)\nwhile True: x += 1"
    with subprocess.Popen([sys.executable, "-c", work]) as neighbour:
        try:
            yield
        finally:
            neighbour.kill()


def machine_states():
    """Yield once as the machine is, and once while a process streams memory on another core."""
    yield "idle"
    with _busy_core():
        yield "busy"
