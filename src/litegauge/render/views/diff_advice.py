"""What the view of `diff` advises after a mismatch."""

from collections.abc import Sequence

from litegauge.accuracy.diff.result import Comparison, DiffResult
from litegauge.backends import recorded_backend
from litegauge.model.analysis.defects import UNREPAIRED_CODES
from litegauge.render.blocks import Text
from litegauge.render.views.tensor_errors import may_be_rounding, tolerance_advice


def advice(result: DiffResult) -> Text:
    """Name the likely cause or a tolerance that would pass, and then the next step."""
    mismatching = [each for each in result.comparisons if each.verdict == "mismatch"]
    if any(warning.code in UNREPAIRED_CODES for warning in result.warnings):
        sentences = ["The likely cause is the model's defect, which a warning describes."]
    elif any(map(_suggests_bad_arena, mismatching)):
        sentences = []  # No rounding explains that.
    else:
        is_safe = all(map(_is_slight, mismatching))
        sentences = [tolerance_advice(result.passing_atol, is_safe=is_safe)]
    sentences.append(_next_step(result, mismatching))
    if result.settings.get("precision") == "float16":
        sentences.append("--precision float32 shows whether float16 is the cause.")
    return Text(" ".join(filter(None, sentences)))


def _is_slight(comparison: Comparison) -> bool:
    """Whether a mismatch is of the size that rounding gives, so that no fault would be hidden."""
    ops = [op for op in comparison.operators if op.verdict == "mismatch"]
    if any(op.own is None or (op.unit == "steps" and op.own.max_error > 1) for op in ops):
        return False
    if ops and all(op.unit == "steps" for op in ops):
        return True
    # An op's error in real values has no scale, so its effect on the outputs is judged.
    has_effect = any(output.differing_share for output in comparison.outputs)
    return has_effect and all(map(may_be_rounding, comparison.outputs))


def _next_step(result: DiffResult, mismatching: Sequence[Comparison]) -> str:
    if result.mode == "expected" and result.first_mismatch is None:
        return "Dump intermediate tensors too, to find the op."
    if any(map(_suggests_bad_arena, mismatching)):
        return "'litegauge fit' checks the model's stored types, shapes and memory plan."
    only_base_crashed = all(each.crashed and each.label == result.base for each in mismatching)
    if result.reproducer or only_base_crashed or _is_misfit(result):
        return ""
    return "Add --reproducer DIR to get it as a test."


def _is_misfit(result: DiffResult) -> bool:
    """Whether two models differ in their inputs or outputs, which no reproducer could show."""
    blames_nothing = result.first_mismatch is None and result.passing_atol is None
    return result.mode == "models" and blames_nothing


def _suggests_bad_arena(comparison: Comparison) -> bool:
    """Whether, in a runtime with an arena, the whole model differs from its ops run one by one."""
    if not recorded_backend(comparison.backend).runtime.uses_arena:
        return False
    return any(output.verdict == "mismatch" for output in comparison.graph)
