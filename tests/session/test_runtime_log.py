import pytest

from litegauge.backends import LITERT, TFLITE_MICRO
from litegauge.session.runtime_log import diagnose, last_words

FAILED = "Node number 3 (FLOOR_MOD) failed to invoke."


def on_litert(exception, log=()):
    return diagnose(LITERT, exception, list(log), has_flex_ops=False)


def on_micro(*log):
    return diagnose(TFLITE_MICRO, "TFLM invocation failed", list(log), has_flex_ops=False)


@pytest.mark.parametrize(
    ("words", "kind"),
    [
        ("Division by 0", "error"),
        ("FLOOR_MOD does not support negative value for int32.", "values"),
        ("Rsqrt is only defined for positive values", "values"),
        ("Type 'INT32' is not supported by FLOOR_MOD.", "unsupported"),
        ("FLOOR_MOD only supports FLOAT32 currently, got INT32.", "unsupported"),
        ("input->type != kTfLiteFloat32 (INT32 != FLOAT32)", "unsupported"),
        ("", "unexplained"),
    ],
)
def test_a_kernels_words_give_the_kind(words, kind):
    found = on_litert(f"{words} {FAILED}")
    assert (found.kind, found.op) == (kind, (3, "FLOOR_MOD"))
    assert found.text == (words or "it failed to invoke")


@pytest.mark.parametrize(
    "name", ["libnpu_support.so", "/opt/types/libnpu", "./only/npu", "vendor/op_support.cc:12"]
)
def test_a_file_name_does_not_give_the_kind(name):
    assert on_litert(f"{name} lost the device. {FAILED}").kind == "error"


def test_a_delegates_node_is_not_an_op_of_the_model():
    found = on_litert("Node number 13 (NpuSupportDelegate) failed to invoke.")
    assert (found.kind, found.op, found.in_delegate) == ("unexplained", None, True)


def test_chatter_prefixes_and_source_paths_are_dropped():
    log = ["INFO: Created XNNPACK delegate.", "ERROR: tflite/kernels/pad.cc:80 bad padding"]
    assert on_litert("Failed to load model", log).text == "pad.cc: bad padding"


def test_micro_is_read_from_its_log_and_not_its_exception():
    found = on_micro("Node ADD (number 2f) failed to prepare with status 1")
    assert (found.kind, found.op, found.text) == ("unexplained", (2, "ADD"), "it failed to prepare")
    assert on_micro().text == "TFLM invocation failed"


@pytest.mark.parametrize(
    ("line", "kind", "cause", "missing"),
    [
        ("Failed to resize buffer. Requested: 640", "arena", "small-arena", None),
        ("Hybrid models are not supported on TFLite Micro.", "unsupported", "hybrid", None),
        ("Didn't find op for builtin opcode 'TILE'", "unsupported", "missing-op", "TILE"),
        ("Failed to get registration from op code CUSTOM", "unsupported", "missing-op", None),
    ],
)
def test_known_causes(line, kind, cause, missing):
    found = on_micro(line)
    assert (found.kind, found.known_cause, found.missing_op) == (kind, cause, missing)


def test_the_last_words_skip_chatter():
    assert last_words(["ERROR: heap is corrupt", "INFO: bye"]) == "heap is corrupt"
    assert last_words(["INFO: hello"]) == ""
