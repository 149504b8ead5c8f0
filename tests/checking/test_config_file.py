import pytest

from litegauge import UsageError
from litegauge.checking.config_file import read_config
from litegauge.checking.rules import Growth
from litegauge.checking.task import make_tasks


def options_of(text, tmp_path, **keywords):
    (tmp_path / "c.toml").write_text(text)
    models = {"a.tflite": b"", "b.tflite": b""}
    tasks = make_tasks(models, None, read_config(tmp_path / "c.toml"), keywords)
    return [task.rules.options for task in tasks]


def test_later_sections_win_and_keywords_win_over_all(tmp_path):
    text = """
        max_arena = 1
        seed = 1
        board = "pico"
        [models."b*"]
        max_arena = 2
        seed = 2
        input.x = ["x/1.npy"]
    """
    common = {"board": "pico", "seed": 3, "max_latency": "1s"}
    assert options_of(text, tmp_path, seed=3, max_latency="1s") == [
        {**common, "max_arena": 1},
        {**common, "max_arena": 2, "input": {"x": (str(tmp_path / "x/1.npy"),)}},
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("max_arna = 1", "Did you mean 'max_arena'"),
        ("[models.a.tflite]\nseed = 1", "A pattern goes in quotes"),
        ("[[models]]\nseed = 1", "a table for each pattern"),
        ("min_accuracy = 90", "with a unit goes in quotes"),
        ("max_arena = 64KiB", "not valid TOML.*line 1"),
        ("max-arena = 1\nmax_arena = 2", "twice"),
        ('[models."b*"]\nmax_median = "5"', "for b.tflite, '5' is not a duration"),
    ],
)
def test_mistakes_are_named(text, words, tmp_path):
    with pytest.raises(UsageError, match=words):
        options_of(text, tmp_path)


@pytest.mark.parametrize(("limit", "allowed"), [("29%", 29), (0.29, 29), ("1KiB", 1024), (0, 0)])
def test_growth(limit, allowed):
    assert Growth.of(limit).allowed_bytes(100) == allowed
