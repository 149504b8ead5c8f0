"""--host, against a real sshd on loopback with throwaway keys."""

import contextlib
import getpass
import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import models
import numpy as np
import pytest
from support import hear_interrupts, needs_linux, needs_micro, until

import litegauge

SSHD = shutil.which("sshd", path=f"{os.defpath}:/usr/sbin")
pytestmark = pytest.mark.skipif(not (SSHD and shutil.which("ssh")), reason="OpenSSH is absent")
PYTHON = ("--python", sys.executable)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Hosts `one`, `two` and `login` reach the server, and nothing listens at `gone`."""
    folder = tmp_path_factory.mktemp("ssh")
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-qN", "", "-t", "ed25519", "-f", folder / key], check=True)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        (folder / "sshd_config").write_text(
            f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nPidFile {folder}/pid\n"
            f"AuthorizedKeysFile {folder}/user.pub\nStrictModes no\n"
            f"PasswordAuthentication no\nSetEnv LITEGAUGE_TEST={folder} HOME={folder}\n"
        )
        (folder / "config").write_text(
            f"Host gone\n Port {closed.getsockname()[1]}\n"
            f"Host login\n RemoteCommand true\n RequestTTY force\n"
            f" PermitLocalCommand yes\n LocalCommand touch {folder}/logged-in\n"
            # The server holds this port, so the forwarding would fail.
            f" LocalForward 127.0.0.1:{port} 127.0.0.1:{port}\n ExitOnForwardFailure yes\n"
            f"Host *\n HostName 127.0.0.1\n Port {port}\n User {getpass.getuser()}\n"
            f" IdentityFile {folder}/user\n UserKnownHostsFile {folder}/known\n"
            " StrictHostKeyChecking no\n KexAlgorithms curve25519-sha256\n"
        )
        # ssh finds its configuration through the password file, so a wrapper has to name ours.
        client = shlex.join([shutil.which("ssh"), "-F", f"{folder}/config"])
        (folder / "ssh").write_text(f'#!/bin/sh\nexec {client} "$@"\n')
        (folder / "ssh").chmod(0o755)
        with contextlib.suppress(OSError):
            Path("/run/sshd").mkdir(exist_ok=True)  # Only a server that runs as root needs it.
        command = [SSHD, "-D", "-f", folder / "sshd_config", "-E", folder / "log"]
        with subprocess.Popen(command) as sshd, pytest.MonkeyPatch.context() as patch:
            patch.setenv("PATH", f"{folder}:{os.environ['PATH']}")
            try:
                until((folder / "pid").exists)
                yield folder
            finally:
                sshd.terminate()


def remote_workers(folder):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            is_ours = f"LITEGAUGE_TEST={folder}".encode() in (process / "environ").read_bytes()
            found += [int(process.name)] * is_ours
    return found


def test_several_hosts_share_a_table_and_a_dead_one_loses_nothing(server, cli, saved):
    hosts = ("--host", "one", "--host", "gone", "--host", "two")
    outcome = cli("bench", saved(models.dense()), "--runs", 5, *hosts, *PYTHON, "--json")
    rows = outcome.json["benchmarks"]
    assert [(row["settings"]["host"], row["latency"]["count"]) for row in rows] == [
        ("one", 5),
        ("two", 5),
    ]
    assert rows[0]["host"]["name"] == socket.gethostname()
    assert (outcome.code, "cannot connect to gone" in outcome.err) == (3, True)
    assert "same-machine" in [warning["code"] for warning in outcome.json["warnings"]]
    until(lambda: not remote_workers(server))


def test_every_command_that_runs_a_model_runs_it_there(server):
    model, there = models.conv_int8(), {"host": "one", "python": sys.executable}
    outputs = litegauge.run(model, **there).arrays["features"]
    assert np.array_equal(outputs, litegauge.run(model).arrays["features"])
    assert litegauge.profile(model, runs=2, **there).operators[0].median_ns > 0
    assert litegauge.diff(model, backend="xnnpack", cases=2, **there).verdict != "mismatch"
    (kernel,) = litegauge.kernels(op="neg", cases=2, backend="builtin", **there).kernels
    assert kernel.identical == 2
    result = litegauge.compare(model, processes=4, **there | {"host": ["one", "two"]})
    assert (result.a.settings["host"], result.b.settings["host"]) == ("one", "two")
    assert result.outputs.identical


def test_a_path_reaches_no_shell_and_a_host_is_no_option(server, cli, tmp_path):
    python = tmp_path / "my python; touch $HOME'.ran'"
    python.write_text(f'#!/bin/sh\necho welcome\nexec {shlex.quote(sys.executable)} "$@"\n')
    python.chmod(0o755)
    assert litegauge.bench(models.dense(), runs=1, host="one", python=python).benchmarks
    assert not Path(f"{server}.ran").exists()
    outcome = cli("bench", "sample:dscnn", "--host=-V")
    assert (outcome.code, "is not a host" in outcome.err) == (2, True)


def test_settings_for_logins_are_ignored(server):
    result = litegauge.run(models.conv_int8(), host="login", python=sys.executable)
    assert list(result.arrays) == ["features"]
    assert not (server / "logged-in").exists()


def test_a_missing_wheel_is_named(server, tmp_path):
    (tmp_path / "ai_edge_litert.py").write_text("raise ImportError('no wheel')")
    python = tmp_path / "python"
    python.write_text(f'#!/bin/sh\nPYTHONPATH={tmp_path} exec {shlex.quote(sys.executable)} "$@"\n')
    python.chmod(0o755)
    with pytest.raises(litegauge.UsageError, match="LiteRT cannot be imported on one: no wheel"):
        litegauge.bench(models.dense(), host="one", python=python)


def test_a_missing_client_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(litegauge.UsageError, match="cannot start ssh"):
        litegauge.bench(models.dense(), host="one")


def is_busy(pid):
    with contextlib.suppress(OSError):
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        return int(fields[11]) > 0.5 * os.sysconf("SC_CLK_TCK")


@needs_linux
@needs_micro  # Its invoke holds the GIL, which makes it the hardest to end.
@pytest.mark.parametrize(
    ("ending", "code"), [("ctrl-c", 130), ("killed", -9), ("crash", 3), ("lost link", 3)]
)
def test_however_it_ends_no_worker_is_left(server, saved, ending, code):
    flags = ("--backend", "micro", "--runs", "1", "--host", "one", "--host", "two", *PYTHON)
    command = [sys.executable, "-m", "litegauge", "bench", saved(models.endless()), *flags]
    until(lambda: not remote_workers(server))  # An earlier test's would pass for this one's.
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, preexec_fn=hear_interrupts
    ) as parent:
        try:
            # Both are in an endless invoke, so the hosts are measured at the same time.
            until(lambda: len([pid for pid in remote_workers(server) if is_busy(pid)]) == 2)
            if ending == "ctrl-c":
                parent.send_signal(signal.SIGINT)
            elif ending == "killed":
                parent.kill()
            elif ending == "crash":
                for pid in remote_workers(server):
                    os.kill(pid, signal.SIGSEGV)
            else:
                for children in Path(f"/proc/{parent.pid}/task").glob("*/children"):
                    for client in children.read_text().split():
                        os.kill(int(client), signal.SIGTERM)
            errors = parent.communicate(timeout=20)[1]
        finally:
            parent.kill()
    assert parent.returncode == code
    assert errors.count("crashed, or the link was lost") == (2 if code == 3 else 0)
    until(lambda: not remote_workers(server), 3)
