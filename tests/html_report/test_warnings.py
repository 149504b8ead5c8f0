import html

import models
import pytest
from msgspec.structs import replace
from support import codes

import litegauge
from litegauge.html_report.warnings import report_warnings
from litegauge.results.records import Notice
from litegauge.testing import Builder


def messages(warnings, code):
    return [warning.message for warning in warnings if warning.code == code]


def test_a_code_with_two_meanings_is_said_in_both(tmp_path):
    builder = Builder()
    other = builder.subgraph("other")
    other.output(other.input((2,)) * 2.0, signature="second")
    model = builder.build(builder.input((4, -1)) + 1.0, signature="first")
    results = [litegauge.inspect(model), litegauge.fit(model, no_run=True)]

    report = litegauge.report(results, tmp_path / "r.html")

    page = html.unescape((tmp_path / "r.html").read_text("utf-8"))
    of_inspect, of_fit = messages(report.warnings, "other-signatures")
    assert "TFLite Micro" not in of_inspect
    assert "TFLite Micro" in of_fit
    assert (page.count(of_inspect), page.count(of_fit)) == (1, 1)
    assert of_fit in report.answers[2].warnings


@pytest.fixture(scope="module")
def dynamic_model():
    return litegauge.Model(models.any_length(), name="folder/a.tflite")


@pytest.fixture(scope="module")
def two_model_bench(dynamic_model):
    pair = [dynamic_model, litegauge.Model(models.dense(), name="b.tflite")]
    return litegauge.bench(pair, backend="builtin", runs=3, processes=1)


def test_the_same_warning_is_said_once_even_after_a_models_name(dynamic_model, two_model_bench):
    inputs = litegauge.inputs(dynamic_model)
    [message] = messages(inputs.warnings, "dynamic-shape")

    def said(*results):
        return messages(report_warnings(results, []), "dynamic-shape")

    assert said(inputs, inputs) == [message]
    assert said(inputs, two_model_bench) == [message]
    assert said(two_model_bench, inputs) == [f"a.tflite: {message}"]
    assert said(two_model_bench, two_model_bench) == [f"a.tflite: {message}"]


@pytest.mark.parametrize(
    ("first", "second", "is_repeat"),
    [
        ("Busy.", "builtin: Busy.", True),
        ("builtin: Busy.", "Busy.", True),
        ("b.tflite on builtin: Busy.", "Busy.", True),
        ("a.tflite on builtin: Busy.", "b.tflite on builtin: Busy.", False),
        ("Op 3: Busy.", "Busy.", False),
    ],
)
def test_only_the_name_of_a_row_is_overlooked(two_model_bench, first, second, is_repeat):
    results = [
        replace(two_model_bench, warnings=[Notice("max-time", message)])
        for message in (first, second)
    ]
    expected = [first] if is_repeat else [first, second]
    assert messages(report_warnings(results, []), "max-time") == expected


def test_a_timing_fault_that_every_backend_meets_is_said_once(made, tmp_path):
    bench, _, profile, *_ = made.result.results
    busy = [Notice("shared-cpu", "xnnpack: Only 40%."), Notice("shared-cpu", "micro: Only 30%.")]
    results = [
        replace(bench, warnings=busy),
        replace(profile, warnings=[Notice("shared-cpu", "Only 20%.")]),
    ]
    report = litegauge.report(results, tmp_path / "r.html")
    said = "xnnpack: Only 40%. Likewise for micro, the profile."
    assert messages(report.warnings, "shared-cpu") == [said]
    assert report.answers[0].warnings == (said,)


@pytest.mark.parametrize(("shape", "teller"), [(None, "bench"), ({"x": [2, 4]}, "fit")])
def test_only_one_result_tells_of_a_dynamic_shape(made, shape, teller):
    results = [
        replace(each, settings={"shape": shape}, warnings=[Notice("dynamic-shape", each.kind)])
        for each in made.result.results
    ]
    assert messages(report_warnings(results, []), "dynamic-shape") == [teller]


def test_a_repaired_defect_is_said_once_with_its_advice(made):
    results = [
        replace(result, warnings=[Notice("quantized-dimension", message)])
        for result, message in zip(made.result.results, ["Short.", "With advice."], strict=False)
    ]
    assert messages(report_warnings(results, []), "quantized-dimension") == ["With advice."]


def test_a_command_that_fails_is_a_missing_part(tmp_path):
    report = litegauge.report(models.custom(), tmp_path / "r.html", backend="builtin")
    assert codes(report).count("missing-part") == 3
    warnings = messages(report.warnings, "missing-part")
    for kind, message in zip(("bench", "profile", "diff"), warnings, strict=True):
        assert message.startswith(f"The report has no {kind}: ")
        assert "no kernel for Mystery" in message
    assert "The report has no" not in (tmp_path / "r.html").read_text("utf-8")


def test_a_result_that_was_not_given_is_no_warning(tmp_path):
    report = litegauge.report(litegauge.inspect(models.dense()), tmp_path / "r.html")
    assert codes(report) == []
