"""The C runner by itself: what it does with any bytes at all, and what it costs on a chip."""

import random
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from rig.board import RUNNER_SOURCES, STRICT_C
from support import needs_compiler

from litegauge.session.board.frames import NOWHERE, Frame, Kind, Receiver, Region, encode

RAM_BYTES = 1024
REQUESTS = [kind for kind in Kind if kind < Kind.DONE]
EDGES = (1, 24, 25, 1008, 1023, 1024, 1025, 2**16, 2**29 + 1, 2**31, 2**32 - 16, NOWHERE)
HELLO = encode(Frame(Kind.HELLO, 0))


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    """Feed bytes to the runner under the sanitizers, and return its replies."""
    program = tmp_path_factory.mktemp("fuzz") / "runner"
    sources = [*RUNNER_SOURCES, Path(__file__).with_name("fuzzed.c")]
    sanitizers = ("-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")
    subprocess.run(["cc", *STRICT_C, *sanitizers, *sources, "-o", program], check=True)

    def replies(data):
        done = subprocess.run([program], input=data, capture_output=True, timeout=60)
        assert done.returncode == 0, done.stderr.decode()
        receiver = Receiver()
        for start in range(0, len(done.stdout), 4096):
            receiver.feed(done.stdout[start : start + 4096])
        announcement, *others = receiver.frames
        assert announcement.kind == Kind.STARTED
        return others

    return replies


def any_word(rng):
    return rng.choice([0, rng.randrange(10), 16 * rng.randrange(66), rng.choice(EDGES)])


def any_request(rng, sequence):
    """A frame with sound checksums. Many are a request that succeeds, or differ by one word."""
    kind = rng.choice(REQUESTS)
    words = [any_word(rng) for _ in range(4)]
    if rng.random() < 0.8 and kind >= Kind.LOAD:
        load = [512, rng.choice([0, 256]), 256, 0]
        invoke = [256, RAM_BYTES - 16, 2, 999]  # Its times end where the RAM does.
        words = load if kind == Kind.LOAD else invoke
        if rng.random() < 0.5:
            words[rng.randrange(4)] = any_word(rng)
    has_payload = kind == Kind.WRITE or rng.random() < 0.05
    payload = rng.randbytes(rng.choice([1, 16, 24, 254, 1025])) if has_payload else b""
    return encode(Frame(kind, sequence - (rng.random() < 0.05), tuple(words), payload))


def damaged(rng, data):
    start = rng.randrange(len(data))
    end = start + rng.choice([0, 1, 1, 300])
    return data[:start] + rng.randbytes(rng.choice([0, 1, 1, 300])) + data[end:]


@needs_compiler
@pytest.mark.parametrize("seed", range(3))
def test_no_bytes_make_it_leave_its_buffers(runner, seed):
    rng = random.Random(seed)
    requests = [any_request(rng, sequence) for sequence in range(1, 10_000)]
    stream = [damaged(rng, each) if rng.random() < 0.2 else each for each in requests]
    replies = runner(b"".join([*stream, HELLO, HELLO]))
    assert replies[-1].words == (0, 1000, 8, RAM_BYTES)
    kinds = Counter(reply.kind for reply in replies)
    assert min(kinds[each] for each in (Kind.DONE, Kind.PAUSED, Kind.DAMAGED, Kind.REFUSED)) > 30


@needs_compiler
def test_payloads_of_every_length_and_pattern_come_back(runner):
    payloads = [bytes([byte]) * length for byte in (0, 7) for length in range(1, 520)]
    stream = HELLO
    for number, payload in enumerate(payloads):
        stream += encode(Frame(Kind.WRITE, 2 * number + 1, (Region.RAM, 0), payload))
        stream += encode(Frame(Kind.READ, 2 * number + 2, (Region.RAM, 0, len(payload))))
    assert [reply.payload for reply in runner(stream)[2::2]] == payloads


@needs_compiler
def test_a_repeated_request_is_answered_but_not_carried_out(runner):
    shift = encode(Frame(Kind.MOVE, 2, (0, 1, 3)))
    stream = [
        encode(Frame(Kind.WRITE, 1, (Region.RAM, 0), b"abcd")),
        encode(Frame(Kind.WRITE, 1, (Region.RAM, 0), b"zzzz")),
        shift,
        shift,
        encode(Frame(Kind.READ, 3, (Region.RAM, 0, 4))),
    ]
    replies = runner(b"".join([HELLO, *stream]))
    assert [reply.sequence for reply in replies] == [0, 1, 1, 2, 2, 3]
    assert replies[-1].payload == b"bcdd"


@needs_compiler
def test_it_turns_down_another_version_and_anything_before_hello(runner):
    replies = runner(encode(Frame(Kind.HELLO, 1, version=2)) + encode(Frame(Kind.READ, 2)))
    assert [reply.kind for reply in replies] == [Kind.REFUSED, Kind.STARTED]


@pytest.mark.skipif(not shutil.which("arm-none-eabi-gcc"), reason="there is no Arm compiler")
@pytest.mark.parametrize("cpu", ["cortex-m0plus", "cortex-m4"])
def test_it_is_small_and_needs_no_heap_or_printf(cpu, tmp_path):
    def output_of(tool, *arguments):
        return subprocess.check_output([f"arm-none-eabi-{tool}", *arguments], text=True)

    joined = tmp_path / "runner.o"
    flags = (f"-mcpu={cpu}", "-mthumb", "-Os", "-nostdlib", "-r")
    output_of("gcc", *STRICT_C, *flags, *RUNNER_SOURCES, "-o", joined)
    code, data, zeroed = map(int, output_of("size", joined).splitlines()[1].split()[:3])
    assert code < 4096  # Half of what the runner and the engine may take together.
    assert data + zeroed < 512
    needed = output_of("nm", "--undefined-only", joined).split()[1::2]
    ours = ("litegauge_port_", "litegauge_engine_", "__aeabi_", "__gnu_thumb1_")
    others = {name for name in needed if not name.startswith(ours)}
    assert others <= {"memcpy", "memmove", "memset", "strlen"}
