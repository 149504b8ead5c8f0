import models
import pytest

from litegauge.checking.finding import find_models, matches

MODEL = bytes(models.dense())


def test_a_folder_gives_its_models_in_natural_order(folder):
    contents = {
        "m10.tflite": MODEL,
        "m2.TFLITE": b"broken",
        "deep/er/weights.bin": MODEL,
        "data.bin": b"\0" * 20,
        "main.cc": b"int main() {}",
        "._m2.tflite": b"",
        "old/m10.tflite": MODEL,
    }
    root = folder("new", contents)
    (root / "deep" / "up").symlink_to(root)
    (root / "itself").symlink_to("itself")
    found = find_models([root, root / "m10.tflite"], left_out=str(root / "old"))
    assert list(found) == ["deep/er/weights.bin", "m2.TFLITE", "m10.tflite"]


def test_two_models_never_share_a_name(folder):
    paths = [folder(name, {"m.tflite": MODEL}) for name in "ab"]
    assert list(find_models([*paths, MODEL, MODEL])) == [
        "a/m.tflite",
        "b/m.tflite",
        "model",
        "model (4)",
    ]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        *(
            (each, True)
            for each in ("*", "kws", "kws/", "./kws/*", "**/a.tflite", "a.*", "kws\\v?")
        ),
        *((each, False) for each in ("ws/*", "b.tflite", "a", "kws/a.tflite")),
    ],
)
def test_patterns(pattern, expected):
    assert matches("kws/v1/a.tflite", pattern) is expected
