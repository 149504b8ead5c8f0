import models
import numpy as np
import pytest
from support import BACKENDS, codes, needs_micro

import litegauge
from litegauge.testing import Builder

DENSE = models.dense(64)

ON_A_COMPUTER = """\
The median run of a.tflite takes 929 us on fake.

  median  929 us  (95% interval 912 us to 947 us)
  mean    929 us, deviation 14.4 us
  spread  min 902 us, p90 948 us, p99 957 us, max 957 us
  runs    810 in 5 processes

  902 us to 909 us   66  █████████████
  909 us to 916 us  131  ██████████████████████████
  916 us to 923 us   98  ███████████████████
  923 us to 929 us  163  ████████████████████████████████
  929 us to 936 us   65  █████████████
  936 us to 943 us  159  ███████████████████████████████
  943 us to 950 us   64  █████████████
  950 us and up      64  █████████████

  startup          3.00 ms
  first inference  920 us
  warm-up          110 runs, mean 929 us
  input            x 1x16 float32 (64 bytes)
  throughput       67.3 KiB/s of input, 1,076.3 runs/s
  memory           +3.00 MiB at load, +4.00 MiB at peak
  delegated        0 of 3 ops
  machine          Fake CPU, 4 CPUs, LiteRT 1.0
"""
ON_A_BOARD = """\
The median run of a.tflite takes 910 us on board.

  median  910 us  (95% interval 910 us to 910 us)
  mean    910 us, deviation 0 ns
  spread  min 910 us, p90 910 us, p99 910 us, max 910 us
  runs    825, by the board's clock

  startup          3.00 ms
  first inference  910 us
  warm-up          22 runs, mean 910 us
  input            x 1x16 float32 (64 bytes)
  throughput       68.7 KiB/s of input, 1,098.9 runs/s
  board            Fake MCU, 1 CPU, TFLite Micro 1.0
"""


def test_the_whole_output_on_a_computer(cli, computer, networks):
    def slowdown(model):
        process_bias = 1 + 0.01 * model.session.number
        return process_bias * (1 + 0.005 * (model.invokes % 5))

    computer.slowdown = slowdown
    outcome = cli("bench", "a.tflite", "--backend", "fake", "--details")
    assert (outcome.code, outcome.out, outcome.err) == (0, ON_A_COMPUTER, "")
    assert [session.was_closed for session in computer.sessions] == [True] * 5


def test_the_whole_output_on_a_board(cli, board, networks):
    outcome = cli("bench", "a.tflite", "--backend", "board")
    assert (outcome.code, outcome.out, outcome.err) == (0, ON_A_BOARD, "")


def test_a_board_is_one_session_with_no_call_floor_and_no_memory(board, networks):
    result = litegauge.bench("a.tflite", backend="board")
    (row,) = result.benchmarks
    (session,) = board.sessions
    assert (result.settings["processes"], row.call_floor_ns, row.memory) == (1, None, None)
    assert (len(session.models), session.was_closed) == (1, True)


@pytest.mark.parametrize("backend", [*BACKENDS, "compiled"])
def test_exact_runs_on_each_backend(cli, backend):
    outcome = cli("bench", "sample:dscnn", "--backend", backend, "--runs=7", "--warmup=2", "--json")
    (row,) = outcome.json["benchmarks"]
    (process,) = row["processes"]
    samples = process["samples_ns"]
    assert (outcome.code, row["backend"], row["input_bytes"]) == (0, backend, 490)
    assert (len(samples), len(process["warmup_ns"]), row["latency"]["count"]) == (7, 2, 7)
    assert row["latency"]["median_ns"] == np.median(samples)
    assert row["first_inference_ns"] == process["warmup_ns"][0]
    assert row["throughput_mib_per_s"] == pytest.approx(490 / 2**20 / np.mean(samples) * 1e9)
    assert row["startup_ns"] > 0
    taken = row["delegation"]["delegated_ops"]
    # XNNPACK leaves the int8 pooling and softmax; CompiledModel does not count.
    assert taken == {"xnnpack": 11, "compiled": None}.get(backend, 0)


def test_the_default_samples_several_processes(cli, saved):
    outcome = cli("bench", saved(DENSE), "--min-time", "50ms")
    assert "in 5 processes" in outcome.words
    for label in ("95% interval", "p99", "startup", "first inference", "throughput", "memory"):
        assert label in outcome.out
    assert max(map(len, outcome.out.splitlines())) <= 80


@pytest.mark.parametrize(("limit", "code", "words"), [("1ns", 1, "Too slow"), ("9s", 0, "Within")])
def test_the_gate(cli, saved, limit, code, words):
    outcome = cli("bench", saved(DENSE), "--runs", 3, "--max-median", limit)
    assert (outcome.code, words in outcome.out) == (code, True)


def test_a_dynamic_length_is_never_silent():
    model = models.any_length()
    default = litegauge.bench(model, runs=1)
    assert "runs as 1x1. Set another with --shape x=1x1" in default.warnings[0].message
    chosen = litegauge.bench(model, runs=1, shape={"x": (1, 128)})
    assert chosen.benchmarks[0].input_bytes == 512
    assert "dynamic-shape" not in codes(chosen)


def test_partial_delegation_names_the_ops_left():
    b = Builder()
    x = b.input((4, 4))
    model = b.build(b.cumsum(x * x, np.int32(0), shape=(4, 4)) + x)
    found = litegauge.bench(model, runs=1).benchmarks[0].delegation
    assert (found.delegated_ops, found.partitions, found.remaining) == (2, 2, [1])


def test_an_op_whose_output_nothing_reads_counts_where_it_runs():
    b = Builder()
    x = b.input((4, 4))
    b.relu(x * 2.0)
    b.cumsum(x, np.int32(0), shape=(4, 4))
    found = litegauge.bench(b.build(x + 1.0), runs=1).benchmarks[0].delegation
    assert (found.delegated_ops, found.total_ops, found.remaining) == (3, 4, [2])


def test_memory_grows_with_the_activations():
    b = Builder()
    model = b.build(b.input((2**23,)) + 1.0)  # 32 MiB in, 32 MiB out, and the held input.
    memory = litegauge.bench(model, backend="builtin", runs=1).benchmarks[0].memory
    assert memory is None or 64 <= memory.peak_bytes / 2**20 <= 140


@needs_micro
def test_micro_times_are_labelled_as_host_times(cli, saved):
    outcome = cli("bench", saved(DENSE), "--backend", "micro", "--runs", 1)
    assert "not a microcontroller's" in outcome.out


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--runs 0", "--runs must be from 1"),
        ("--runs 5 --min-time 1", "exact count"),
        ("--delay 1 --frequency 2", "both set the pace"),
        ("--max-median 5", "with a unit"),
        ("--threads 0", "--threads must be"),
        ("--timeout nan", "not a duration"),
        ("--backend micro --threads 2", "one thread"),
        ("--backend builtin --accelerator gpu", "--backend compiled"),
        ("--delegate ./absent.so", "no delegate library"),
        ("--shape y=1x8", "no such input"),
        ("--shape x=99999x99999", "the limit is 2.00 GiB"),
        ("--save /no/such/folder/r.json", "no folder"),
    ],
)
def test_bad_usage(cli, saved, options, words):
    outcome = cli("bench", saved(DENSE), *options.split())
    assert (outcome.code, outcome.out) == (2, "")
    assert words in outcome.err
