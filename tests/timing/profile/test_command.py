import csv
import json
from unittest import mock

import models
import numpy as np
import pytest
from support import BACKENDS, MICRO, needs_micro

import litegauge
from litegauge import MicroRunner, UsageError
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import open_session
from litegauge.session.slice_timing import SliceTimer
from litegauge.tensors.feed import Feed
from litegauge.testing import Builder
from litegauge.timing.profile.op_timing import _Pass


def lopsided():
    """Op 1 does a hundred times the work of any other."""
    b = Builder()
    x = b.fully_connected(b.input((64, 2), name="x"), np.ones((256, 2)))
    return b.build(b.fully_connected(b.fully_connected(x, np.ones((256, 256))), np.ones((2, 256))))


@pytest.mark.parametrize("backend", [*BACKENDS, "compiled"])
def test_each_op_has_a_row_with_its_work(cli, saved, backend):
    result = cli("profile", saved(lopsided()), "--backend", backend, "--runs", 9, "--json").json
    rows = result["operators"]
    assert [(row["index"], row["macs"]) for row in rows] == [(0, 2**15), (1, 2**22), (2, 2**15)]
    assert rows[1]["moved_bytes"] == 4 * (2 * 64 * 256 + 256 * 256 + 256)
    assert max(rows, key=lambda row: row["share"]) is rows[1]
    assert sum(row["share"] for row in rows) == pytest.approx(rows[-1]["cumulative_share"]) == 1
    assert result["sum_ns"] == pytest.approx(sum(row["median_ns"] for row in rows))
    assert {row["delegated"] for row in rows} == {backend in ("xnnpack", "compiled")}
    assert [(each["name"], each["count"]) for each in result["types"]] == [("FULLY_CONNECTED", 3)]
    assert result["runs"] == 9


def test_rows_add_up_on_a_machine_that_changes_speed():
    fast = np.array([100.0, 800, 100, 0, 1000])  # Three ops, the empty model and the whole one.
    slowing = fast * [1, 1, 1, 1, 2]

    def rounds(self, *_):
        self.timed_ns = 1
        return np.array([fast] * 4 + [slowing] + [2 * fast] * 4)

    with mock.patch.object(_Pass, "_rounds", rounds):
        result = litegauge.profile(lopsided(), runs=9)
    assert [row.median_ns for row in result.operators] == pytest.approx([200, 1600, 200])
    assert result.sum_ns == pytest.approx(result.total_ns)


def test_work_follows_the_shape_that_ran():
    (row,) = litegauge.profile(models.dense(), shape={"x": (5, 8)}, runs=1).operators
    assert row.macs == 5 * 64


def test_a_lookup_moves_only_the_rows_that_it_takes():
    b = Builder()
    model = b.build(b.gather(np.ones((1000, 4), np.float32), b.input((2,), "int32")))
    assert litegauge.profile(model, runs=1).operators[0].moved_bytes == 32 + 8 + 32


@needs_micro
def test_top_csv_and_trace(cli, saved, tmp_path):
    table, trace = tmp_path / "ops.csv", tmp_path / "trace.json"
    flags = ("--backend", "micro", "--top", 1, "--csv", table, "--trace", trace, "--runs", 5)
    outcome = cli("profile", saved(lopsided()), *flags, "--save", tmp_path / "r.json")
    assert "2 more ops" in outcome.out
    assert "host times" in outcome.out
    assert "sum of rows" in outcome.out
    rows = list(csv.DictReader(table.read_text().splitlines()))
    assert (len(rows), rows[0]["index"]) == (3, "1")
    spans = [each for each in json.loads(trace.read_text())["traceEvents"] if each["ph"] == "X"]
    assert spans[0]["dur"] == pytest.approx(
        litegauge.load(tmp_path / "r.json").total_ns / 1e3, 1e-4
    )
    assert [each["args"]["index"] for each in spans[1:]] == [0, 1, 2]
    assert spans[3]["ts"] == pytest.approx(spans[1]["dur"] + spans[2]["dur"])


@pytest.mark.parametrize("backend", ["builtin", MICRO])
def test_ops_that_share_a_resource_are_timed_as_one(backend):
    result = litegauge.profile(models.counter(), backend=backend, runs=3)
    first, *others = result.operators
    assert first.timed_with == [1, 2, 4]
    assert [row.index for row in others if row.median_ns is None] == [1, 2, 4]
    assert {(each.name, each.count) for each in result.types} == {("(resource ops)", 4), ("ADD", 1)}


def test_an_op_that_calls_subgraphs_is_timed_with_the_delegate_inside_them():
    b = Builder()
    then, other = b.subgraph(), b.subgraph()
    for branch in (then, other):
        branch.output(branch.fully_connected(branch.input((1, 8)), np.ones((8, 8))))
    branches = {"then_subgraph_index": then, "else_subgraph_index": other}
    feed = Feed(b.build(b.if_(b.input((1,), "bool"), b.input((1, 8)), **branches)))
    with open_session(RuntimeConfig("xnnpack")) as session:
        whole = session.load(feed.entry)
        with mock.patch.object(session, "load", wraps=session.load) as load:
            timer = SliceTimer(whole, feed.shapes)
            timer.load(feed.case(0))
            (part,) = timer.slices
    assert whole.delegated_ops == set()
    load.assert_any_call(part.slice.entry, delegated=True)


def test_a_model_that_fails_has_no_profile(cli, saved):
    outcome = cli("profile", saved(models.custom()))
    assert (outcome.code, outcome.out) == (3, "")


@pytest.mark.parametrize(
    "keywords",
    [{"accelerator": "gpu"}, {"runs": 0}, {"top": 0}, {"sort": "name"}, {"tick_rate": 1e6}],
)
def test_bad_options_are_refused(keywords):
    with pytest.raises(UsageError):
        litegauge.profile(models.dense(), **keywords)


@needs_micro
def test_the_runner_tells_its_profiler_of_each_op():
    events = []
    with MicroRunner(lopsided(), profiler=events.append) as runner:
        for seed in range(5):
            runner.set_random_input(seed)
            runner.run()
    assert [event[:2] for event in events] == [(i, "FULLY_CONNECTED") for i in range(3)] * 5
    assert np.argmax(np.min(np.reshape([e.duration_ns for e in events], (5, 3)), axis=0)) == 1


@needs_micro
def test_profiling_leaves_the_runners_state_alone():
    with MicroRunner(models.counter(), profiler=lambda event: None) as runner:
        runner.set_input(np.ones(1, np.float32))
        runner.run()
        runner.run()
        assert runner.output() == 2
