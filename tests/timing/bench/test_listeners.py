import models

import litegauge
from litegauge import Listener, Params, RunType

DENSE = models.dense(64)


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


def test_a_listener_sees_its_own_rows_value_of_a_list(computer, networks):
    seen = []
    listener = Listener(on_benchmark_start=lambda params: seen.append(params.threads))
    litegauge.bench("a.tflite", backend="fake", threads=[1, 2], runs=1, listeners=[listener])
    assert seen == [1, 2]
