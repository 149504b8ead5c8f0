"""Saved results of several rows: how they are paired, and how they are judged together."""

import models
import numpy as np
import pytest
from msgspec.structs import replace
from support import codes

import litegauge
from litegauge import UsageError
from litegauge.results.records import Notice
from litegauge.timing.bench.result import Failure

STEADY = (999, 1000, 1001)
SLOW = (1199, 1200, 1201)


@pytest.fixture(scope="module")
def benched():
    """Make a result from each row's title, such as "a" or "a on micro", and its medians."""
    result = litegauge.bench(models.dense(), runs=1)
    (real,) = result.benchmarks

    def row(title, medians):
        name, _, backend = title.partition(" on ")
        backend = backend or "xnnpack"
        return replace(
            real,
            model=replace(real.model, name=name),
            label=backend,
            backend=backend,
            settings=real.settings | {"backend": backend},
            processes=[replace(real.processes[0], samples_ns=[int(ns)]) for ns in medians],
        )

    def make(rows, **fields):
        rows = rows if isinstance(rows, dict) else dict.fromkeys(rows, STEADY)
        return replace(result, benchmarks=[row(*each) for each in rows.items()], **fields)

    return make


def test_each_row_is_compared_and_the_worst_stands_for_all(cli, benched, tmp_path):
    old = benched(["old/a.tflite", "old/a.tflite on micro", "old/b.tflite", "old/gone.tflite"])
    new = {"new/b.tflite": SLOW, "new/a.tflite on micro": (499, 500, 501)}
    new |= {"new/a.tflite": STEADY, "new/c.tflite": STEADY}
    paths = (tmp_path / "old.json", tmp_path / "new.json")
    litegauge.save(old, paths[0])
    litegauge.save(benched(new), paths[1])
    outcome = cli("compare", *paths, "--fail-if-slower", "5%", "--save", tmp_path / "c.json")
    assert outcome.code == 1
    assert outcome.out == (
        "B against A in 3 benchmarks: 1 slower, 1 faster, 1 the same.\n"
        "\n"
        "model  backend        A        B  change      interval  verdict\n"
        "a      xnnpack  1.00 us  1.00 us   +0.0%    -1% to +1%  same\n"
        "a      micro    1.00 us   500 ns  -50.0%  -51% to -49%  faster\n"
        "b      xnnpack  1.00 us  1.20 us  +20.0%  +19% to +21%  slower\n"
        "\n"
        "  missing from B  gone.tflite on xnnpack\n"
        "  new in B        c.tflite on xnnpack\n"
        "  intervals       99% confidence for all rows together\n"
        "\n"
        "Failed: B is more than 5% slower for b.tflite on xnnpack.\n"
    )
    result = litegauge.load(tmp_path / "c.json")
    assert (result.verdict, result.gate, result.b.model.name) == (
        "slower",
        "failed",
        "new/b.tflite",
    )
    assert [row["gate"] for row in result.rows()] == ["passed", "passed", "failed"]
    assert codes(result) == ["not-interleaved", "missing-rows"]


@pytest.mark.parametrize(
    ("old", "new", "paired"),
    [
        ("o/m o/x/m o/y/m", "n/y/m n/m", {"o/m": "n/m", "o/y/m": "n/y/m"}),
        ("o/a o/x/b", "n/x/b", {"o/x/b": "n/x/b"}),
        ("x/m y/m", "y/m", {"y/m": "y/m"}),
        (r"C:\o\a C:\o\b", "/n/b /n/a", {r"C:\o\a": "/n/a", r"C:\o\b": "/n/b"}),
    ],
)
def test_models_pair_across_folders(benched, old, new, paired):
    result = litegauge.compare(benched(old.split()), benched(new.split()))
    assert {row["a_model"]: row["b_model"] for row in result.rows()} == paired


def test_what_is_constant_in_each_side_is_what_is_compared(benched):
    renamed = litegauge.compare(benched(["v1", "v1 on micro"]), benched(["v2 on micro", "v2"]))
    assert [row["b_label"] for row in renamed.rows()] == ["xnnpack", "micro"]
    both = benched(["a", "a on micro", "b", "b on micro"])
    backends = litegauge.compare(both, backend=["xnnpack", "micro"])
    assert [(row.name, row.a.label, row.b.label) for row in backends.benchmarks] == [
        ("a", "xnnpack", "micro"),
        ("b", "xnnpack", "micro"),
    ]


def test_one_chosen_row_is_a_plain_comparison(benched):
    result = litegauge.compare(benched(["a", "a on micro"]), backend="micro")
    assert (result.benchmarks, result.a.label) == ([], "micro")


def test_a_missing_row_leaves_the_gate_undecided_and_a_new_one_does_not(benched):
    few = benched(["a"])
    more = benched(["a", "b"])
    assert litegauge.compare(few, more, fail_if_slower="5%").gate == "passed"
    result = litegauge.compare(more, few, fail_if_slower="5%", fail_if_unsure=True)
    assert (result.gate, result.exit_code, result.only_in_a) == ("undecided", 1, ["b on xnnpack"])


def test_any_unsure_row_leaves_the_gate_undecided(benched):
    new = benched({"a": (1029, 1030, 1031), "b": (800, 1000, 1250)})
    result = litegauge.compare(benched(["a", "b"]), new, fail_if_slower="5%")
    assert (result.verdict, result.gate) == ("slower", "undecided")
    assert codes(result).count("gate-unsure") == 1


def test_runs_that_ended_early_cast_doubt_on_their_own_row(benched):
    both = benched(["a", "b"], warnings=[Notice("partial-runs", "b on xnnpack: Some ended.")])
    result = litegauge.compare(both, fail_if_slower="5%")
    assert [result.gate, *(row.gate for row in result.benchmarks)] == [
        "undecided",
        "passed",
        "undecided",
    ]


def test_the_survivors_of_two_results_are_not_taken_for_one_model(benched):
    def failed(name):
        return [Failure(name, "xnnpack", "xnnpack", "it crashed", "", 3)]

    with pytest.raises(UsageError, match="no benchmark in common"):
        litegauge.compare(
            benched(["a"], failures=failed("b")), benched(["b"], failures=failed("a"))
        )


def test_rows_that_cannot_be_told_apart_or_found_are_refused(benched):
    one = benched(["a"])
    with pytest.raises(UsageError, match="holds a on xnnpack twice"):
        litegauge.compare(replace(one, benchmarks=one.benchmarks * 2), one)
    with pytest.raises(UsageError, match="holds no such benchmark"):
        litegauge.compare(one, backend="micro")


def test_many_rows_do_not_multiply_false_alarms(benched):
    random = np.random.default_rng(0)

    def night():
        return benched({f"m{n}": random.normal(10**6, 10**4, 8) for n in range(50)})

    # At 99% for each row, over a quarter of these comparisons would raise an alarm.
    verdicts = [
        {row["verdict"] for row in litegauge.compare(night(), night()).rows()} for _ in range(40)
    ]
    assert sum(bool(each & {"slower", "faster"}) for each in verdicts) <= 1
