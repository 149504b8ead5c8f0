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
    for code in ("other-signatures", "dynamic-shape"):
        of_inspect, of_fit = messages(report.warnings, code)
        assert "TFLite Micro" not in of_inspect
        assert "TFLite Micro" in of_fit
        assert of_fit in page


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
        replace(two_model_bench, warnings=[Notice("shared-cpu", message)])
        for message in (first, second)
    ]
    expected = [first] if is_repeat else [first, second]
    assert messages(report_warnings(results, []), "shared-cpu") == expected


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
