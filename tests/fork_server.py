"""Start workers by forking a process that has imported numpy already.

The tests start thousands of workers, and importing numpy is most of the cost of each start.
A forked worker is still a process of its own, which runs the usual program and imports its
runtime itself. This file is also the script of the server.
"""

import os
import signal
import socket
import subprocess
import sys
import threading
from pathlib import Path

# These change from test to test, and no worker reads them.
IGNORED_VARIABLES = {"PYTEST_CURRENT_TEST", "COLUMNS"}
MAX_PATH_BYTES = 4096


def environment():
    return {name: value for name, value in os.environ.items() if name not in IGNORED_VARIABLES}


class ForkServer:
    """Forks in place of `command`, which is a Python with -c and its program."""

    def __init__(self, command):
        self._command = command
        self._environment = environment()
        self._socket, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, __file__, command[-1]],
                stdin=theirs,
                env={**self._environment, "OPENBLAS_NUM_THREADS": "1"},
            )

    def popen(self, command, **options):
        """Like `subprocess.Popen`, which it calls for all that a fork could not stand in for."""
        is_plain = options.keys() == {"stdin", "stdout", "stderr", "start_new_session"}
        if is_plain and command == self._command and environment() == self._environment:
            return Forked(self._socket)
        return subprocess.Popen(command, **options)

    def close(self):
        self._socket.close()
        self._process.wait()


class Forked:
    """As much of a `subprocess.Popen` as litegauge uses."""

    def __init__(self, server):
        their_stdin, stdin = os.pipe()
        stdout, their_stdout = os.pipe()
        stderr, their_stderr = os.pipe()
        status, their_status = os.pipe()
        theirs = [their_stdin, their_stdout, their_stderr, their_status]
        socket.send_fds(server, [bytes(Path.cwd())], theirs)
        for descriptor in theirs:
            os.close(descriptor)
        self.stdin = os.fdopen(stdin, "wb")
        self.stdout = os.fdopen(stdout, "rb")
        self.stderr = os.fdopen(stderr, "rb")
        self._status = os.fdopen(status, "rb")  # One line with the pid, and one with the exit code.
        self._waiting = threading.Lock()
        self.pid = int(self._status.readline())
        self.returncode = None

    def wait(self):
        with self._waiting:
            if self.returncode is None:
                self.returncode = int(self._status.readline())
                self._status.close()
        return self.returncode


def serve():
    """Fork for each request. It returns only in a new worker."""
    import ml_dtypes  # noqa: F401  The compiled backend needs it, and it takes a second to import.
    import numpy  # noqa: F401

    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # Nobody needs the keepers' own exit codes.
    with socket.socket(fileno=os.dup(0)) as requests:
        while True:
            folder, descriptors, _, _ = socket.recv_fds(requests, MAX_PATH_BYTES, 4)
            if not descriptors:
                sys.exit()
            if os.fork() == 0:
                break
            for descriptor in descriptors:
                os.close(descriptor)
    *streams, status = descriptors
    keep(streams, status)
    os.chdir(folder)
    os.setsid()
    os.write(status, b"%d\n" % os.getpid())  # Only now can its group be killed.
    os.close(status)
    for number, descriptor in enumerate(streams):
        os.dup2(descriptor, number)
        os.close(descriptor)


def keep(streams, status):
    """Fork the worker, and stay as its parent to pass on its exit code. Only the worker returns."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    worker = os.fork()
    if worker == 0:
        return
    for descriptor in streams:
        os.close(descriptor)
    _, ending = os.waitpid(worker, 0)
    os.write(status, b"%d\n" % os.waitstatus_to_exitcode(ending))
    os._exit(0)


if __name__ == "__main__":
    del sys.path[0]  # The tests' own folders must not shadow a package.
    serve()
    exec(sys.argv[1], {})
