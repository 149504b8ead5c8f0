"""What the cards say, and that it agrees with the results behind them."""

import models
import pytest
from msgspec.structs import replace

import litegauge
from litegauge import UsageError
from litegauge.results.records import Notice
from litegauge.units import duration


def answer_to(report, kind):
    return next(answer for answer in report.answers if answer.kind == kind)


def result_of(report, kind):
    (result,) = (result for result in report.results if result.kind == kind)
    return result


def details(answer):
    return {detail.label: detail.text for detail in answer.details}


@pytest.fixture
def again(sources, tmp_path):
    """Report on the same model and results, with options."""

    def report(**options):
        return litegauge.report(sources, tmp_path / "r.html", **options)

    return report


def test_a_computers_time_and_generated_inputs_are_called_so(made):
    assert answer_to(made.result, "bench").scope == "measured on this computer"
    right = answer_to(made.result, "diff")
    assert right.scope == "on generated inputs"
    assert "not real data" in details(right)["Inputs"]


def test_a_time_from_another_machine_is_not_called_this_computers(made, tmp_path):
    bench = result_of(made.result, "bench")
    rows = [replace(each, host=replace(each.host, name="pi")) for each in bench.benchmarks]
    report = litegauge.report(replace(bench, benchmarks=rows), tmp_path / "r.html")
    assert report.answers[0].scope == "measured on pi"
    assert "this computer" not in (tmp_path / "r.html").read_text("utf-8")


def test_a_pass_with_a_warning_is_not_green(made, tmp_path):
    diff = result_of(made.result, "diff")
    for warnings, tone in (([], "good"), ([Notice("flat-outputs", "It proves little.")], "plain")):
        report = litegauge.report(replace(diff, warnings=warnings), tmp_path / "r.html")
        answer = answer_to(report, "diff")
        assert (answer.tone, len(answer.warnings)) == (tone, len(warnings))


def test_the_most_flips_are_given_even_where_the_error_is_not_largest(made, tmp_path):
    diff = result_of(made.result, "diff")
    comparisons = []
    for comparison, (error, flips) in zip(diff.comparisons, [(10, 1), (9, 2)], strict=False):
        changes = {"max_error": error, "top1_flips": flips, "differing_share": 0.5}
        comparisons.append(replace(comparison, outputs=[replace(comparison.outputs[0], **changes)]))
    diff = replace(diff, verdict="rounding", comparisons=comparisons, cases=4)
    sentence = answer_to(litegauge.report(diff, tmp_path / "r.html"), "diff").sentence
    assert f"10 steps on {comparisons[0].label}" in sentence
    assert f"2 times in 4 cases on {comparisons[1].label}" in sentence


def test_a_board_leads_with_its_estimate_ram_and_flash(again):
    report = again(board="nano33ble")
    fit = result_of(report, "fit").targets["cortex-m4-cmsis"]
    speed = answer_to(report, "bench")
    assert speed.headline == f"About {duration(fit.latency_ns)}"
    assert speed.scope.startswith("estimated on Arduino Nano")
    assert f"{duration(fit.latency_low_ns)} to {duration(fit.latency_high_ns)}" in speed.sentence
    assert "on this computer" in details(speed)["For comparison"]
    room = details(answer_to(report, "fit"))
    assert f"{fit.min_arena_bytes:,} of 262,144 bytes" in room["RAM"]
    assert f"an estimated {fit.flash_bytes:,} of 983,040 bytes" in room["Flash"]
    assert report.results[-1].estimate == fit.estimate


def test_a_board_without_a_cycle_table_has_no_time(again):
    report = again(board="esp32-cam")
    assert answer_to(report, "bench").headline == "No estimate"
    assert not report.missing


@pytest.mark.parametrize(
    ("budget", "headline", "label", "words"),
    [
        ({"max_arena": "1KiB"}, "Over budget", "RAM", "more than 1,024"),
        ({"max_flash": "2KiB"}, "Over budget", "Flash", "more than 2,048"),
        ({"max_latency": "1ms", "clock": "64MHz"}, "Too slow", "Time", "budget of 1.00 ms"),
    ],
)
def test_a_budget_beside_a_saved_fit_is_applied(again, budget, headline, label, words):
    report = again(target="cortex-m4", **budget)
    answer = answer_to(report, "fit")
    assert (answer.headline, result_of(report, "fit").judged) == (headline, ["cortex-m4"])
    assert words in details(answer)[label]


@pytest.mark.parametrize(
    ("saved", "given", "same_as"),
    [
        ({"board": "nano33ble"}, {"max_arena": 999}, {"board": "nano33ble", "max_arena": 999}),
        ({"board": "nano33ble"}, {"target": "rv32"}, {"target": "rv32"}),
        (
            {"board": "nano33ble", "max_latency": "1s"},
            {"board": "bluepill"},
            {"board": "bluepill", "max_latency": "1s"},
        ),
        (
            {"target": "Cortex-M7", "max_flash": 999},
            {"clock": "400MHz"},
            {"target": "Cortex-M7", "max_flash": 999, "clock": "400MHz"},
        ),
    ],
)
def test_a_saved_fit_keeps_the_options_that_are_not_replaced(made, tmp_path, saved, given, same_as):
    others = [result for result in made.result.results if result.kind != "fit"]
    sources = [made.model, *others, litegauge.fit(made.model, no_run=True, **saved)]
    report = litegauge.report(sources, tmp_path / "r.html", **given)
    assert result_of(report, "fit") == litegauge.fit(made.model, no_run=True, **same_as)


def test_a_bad_budget_is_refused_before_anything_runs(again):
    with pytest.raises(UsageError, match="needs a clock"):
        again(max_latency="5ms")


def test_blocked_gives_its_reason_and_no_time(tmp_path):
    fit = litegauge.fit(models.custom(), board="nano33ble", no_run=True)
    report = litegauge.report(fit, tmp_path / "r.html")
    assert "Mystery" in details(answer_to(report, "fit"))["Blocker"]
    assert answer_to(report, "bench").headline == "Blocked"


def test_with_a_port_the_time_is_the_boards_and_meets_the_budget(port, tmp_path):
    options = {"port": port, "board": "nano33ble", "max_latency": "1ns"}
    report = litegauge.report(models.conv_int8(), tmp_path / "r.html", **options)
    (benchmark,) = result_of(report, "bench").benchmarks
    speed = answer_to(report, "bench")
    assert (speed.headline, speed.tone) == (duration(benchmark.latency.median_ns), "bad")
    assert speed.scope.startswith("measured on the board")
    assert "failed, since" in details(speed)["Budget"]


def test_a_check_that_fails_gives_its_reasons(saved, tmp_path):
    checked = litegauge.check(saved(models.conv_int8()), target="cortex-m4", max_arena=16)
    checked = replace(checked, warnings=[Notice("noisy", "Noisy."), Notice("stateful", "State.")])
    passes, speed, ram = litegauge.report(checked, tmp_path / "r.html").answers
    assert "the budget 16" in passes.details[0].text
    assert (passes.warnings, speed.warnings) == (("State.",), ("Noisy.",))
    assert (speed.scope, ram.scope) == ("measured on this computer", "on cortex-m4")
