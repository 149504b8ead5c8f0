"""What the benchmark scripts share. Each takes the folder of public models as its argument.

In some, further arguments name the parts to run and the states of the machine to run them in.
"""

import contextlib
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

LITEGAUGE = str(Path(sys.executable).with_name("litegauge"))
STATES = ("idle", "busy", "overloaded")

# Busy programs. Each ends by itself once its parent has gone, even if that was killed.
_WHILE_PARENT_LIVES = "import os, sys\nwhile os.getppid() == int(sys.argv[1]): "
_STREAM = f"import numpy\nx = numpy.ones(2**22)\n{_WHILE_PARENT_LIVES}x += 1"
_SPIN = f"{_WHILE_PARENT_LIVES}sum(range(10**6))"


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


def chosen(*groups):
    """For each group of names, those that follow the folder on the command line, or else all."""
    words = sys.argv[2:]
    known = [name for group in groups for name in group]
    if not set(words) <= set(known):
        sys.exit(f"After the folder, choose among: {', '.join(known)}")
    return [[name for name in group if name in words] or list(group) for group in groups]


@contextlib.contextmanager
def machine_state(state):
    """Keep the machine in one of `STATES`.

    "busy" has a process that streams memory on another core. "overloaded" has four spinning
    processes for each core. Each has a session of its own, as after `setsid`, since Linux may
    share the CPU out by session.
    """
    programs = {"idle": [], "busy": [_STREAM], "overloaded": [_SPIN] * 4 * os.cpu_count()}[state]
    with contextlib.ExitStack() as stack:
        for program in programs:
            command = [sys.executable, "-c", program, str(os.getpid())]
            neighbour = stack.enter_context(subprocess.Popen(command, start_new_session=True))
            stack.callback(neighbour.kill)
        time.sleep(1 if programs else 0)  # For them to start.
        yield
