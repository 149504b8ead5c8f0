import time

import models
import numpy as np
import pytest
from support import BACKENDS, needs_micro

import litegauge
from litegauge import Listener, Params, RunType, UsageError
from litegauge.model.builder.builder import Builder

DENSE = models.dense(64)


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


def test_one_failure_keeps_the_other_rows(cli, saved):
    paths = saved(DENSE, "good"), saved(models.custom(), "odd"), saved(b"", "empty")
    outcome = cli("bench", *paths, "--threads", 1, "--threads", 2, "--runs", 3, "--json")
    assert outcome.code == 3
    assert [row["threads"] for row in outcome.json["benchmarks"]] == [1, 2]
    assert sorted(each["exit_code"] for each in outcome.json["failures"]) == [2, 2, 3, 3]
    assert "no kernel for Mystery (op 0)" in outcome.err


@pytest.mark.parametrize(("limit", "code", "words"), [("1ns", 1, "Too slow"), ("9s", 0, "Within")])
def test_the_gate(cli, saved, limit, code, words):
    outcome = cli("bench", saved(DENSE), "--runs", 3, "--max-median", limit)
    assert (outcome.code, words in outcome.out) == (code, True)


def test_a_dynamic_dimension_is_never_silent():
    model = models.dense(batch=-1)
    default = litegauge.bench(model, runs=1)
    assert "runs as 1x8. Set another with --shape x=1x8" in default.warnings[0].message
    chosen = litegauge.bench(model, runs=1, shape={"x": (16, 8)})
    assert chosen.benchmarks[0].input_bytes == 512
    assert "dynamic-shape" not in [warning.code for warning in chosen.warnings]


def test_a_tiny_model_is_near_the_call_floor():
    b = Builder()
    result = litegauge.bench(b.build(b.input((1,)) + 1.0), runs=200)
    assert "call-floor" in [warning.code for warning in result.warnings]


def test_partial_delegation_names_the_ops_left():
    b = Builder()
    x = b.input((4, 4))
    model = b.build(b.cumsum(x * x, np.int32(0), shape=(4, 4)) + x)
    found = litegauge.bench(model, runs=1).benchmarks[0].delegation
    assert (found.delegated_ops, found.partitions, found.remaining) == (2, 2, [1])


def test_memory_grows_with_the_activations():
    b = Builder()
    model = b.build(b.input((2**23,)) + 1.0)  # 32 MiB in, 32 MiB out, and the held input.
    memory = litegauge.bench(model, backend="builtin", runs=1).benchmarks[0].memory
    assert memory is None or 64 <= memory.peak_bytes / 2**20 <= 140


def test_listeners_hear_each_event_in_order():
    heard = []

    class Subclass(Listener):
        def on_benchmark_start(self, params):
            heard.append(("a start", params["board"]))

        def on_single_run_start(self, run_type):
            heard.append(("a run", run_type))

    callbacks = Listener(
        on_single_run_start=lambda run_type: heard.append(("b run", run_type)),
        on_single_run_end=lambda: heard.append("b ran"),
        on_benchmark_end=lambda row: heard.append(("b end", row.inference_time_us.count)),
    )
    params = Params(runs=2)
    params.add("board", "rpi5")
    result = litegauge.bench(DENSE, warmup=1, params=params, listeners=[Subclass(), callbacks])
    warm, regular = ([("a run", kind), ("b run", kind), "b ran"] for kind in RunType)
    assert heard == [("a start", "rpi5"), *warm, *regular, *regular, ("b end", 2)]
    assert not result.benchmarks[0].batched
    assert result.settings["params"] == {"board": "rpi5"}


def test_runs_are_batched_unless_a_listener_follows_them():
    rows = []
    litegauge.bench(DENSE, runs=2, listeners=[Listener(on_benchmark_end=rows.append)])
    assert rows[0].batched


@pytest.mark.parametrize("pace", [{"delay": "30ms"}, {"frequency": 33}])
def test_paced_runs_start_no_sooner_than_asked(pace):
    starts = []
    listener = Listener(on_single_run_start=lambda _: starts.append(time.perf_counter()))
    litegauge.bench(DENSE, runs=4, warmup=0, listeners=[listener], **pace)
    assert starts[-1] - starts[0] >= 0.085


def test_the_time_limit_stops_the_runs_and_says_so():
    result = litegauge.bench(DENSE, runs=1000, delay=0.02, max_time=0.05)
    assert result.benchmarks[0].latency.count <= 3
    assert "max-time" in [warning.code for warning in result.warnings]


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


def test_params():
    params = Params(threads=2)
    params.add("scale", 0.5)
    assert (params.has("scale"), params.has("nope")) == (True, False)
    assert (params["threads"], params.get("backend")) == (2, "xnnpack")
    assert (params.is_set("threads"), params.is_set("scale")) == (True, False)
    params.set("scale", 2)
    assert params.scale == 2.0
    for name, value in (("thread", 1), ("threads", "2"), ("threads", True), ("scale", "x")):
        with pytest.raises(UsageError):
            params.set(name, value)
    with pytest.raises(UsageError, match="Did you mean 'runs'"):
        litegauge.bench(DENSE, run=3)


def test_every_public_model_gives_a_result_or_a_clear_refusal(shared):
    paths = [p for p in (shared / "models").iterdir() if p.suffix in (".tflite", ".bin")]
    result = litegauge.bench(paths, runs=1, warmup=0)
    causes = {each.model.rpartition("/")[2]: each.error for each in result.failures}
    assert len(result.benchmarks) + len(causes) == len(paths)
    causes.pop("keyword_scrambled_8bit.tflite", None)  # It corrupts the heap, which may not show.
    assert {name: error.partition("no kernel for ")[2] for name, error in causes.items()} == {
        "audio_preprocessor_int8.tflite": "SignalWindow (op 0)",
        "multi_add_flex.bin": "FlexAddV2 (op 0)",
        "person_detect_vela.tflite": "ethos-u (op 0)",
    }
