import pytest

from litegauge.render import markdown
from litegauge.render.blocks import Facts, Table, Text


def test_a_name_stays_text_in_markdown():
    table = Table(("name",), "l", [("a|b <img> [x](y) @team\nmy_model",)])
    row = markdown.text([table]).splitlines()[2]
    assert row == r"| a\|b \<img\> \[x\](y) `@team\nmy_model` |"


@pytest.mark.parametrize(
    ("words", "escaped"),
    [("# a", r"\# a"), ("- a", r"\- a"), ("---", r"\---"), ("1. a", r"1\. a"), ("1.5 s", "1.5 s")],
)
def test_a_name_starts_no_heading_or_list(words, escaped):
    assert markdown.text([Text(words)]) == f"{escaped}\n"
    assert markdown.text([Facts([(words, "x")])]) == f"- {escaped}: x\n"


def test_a_fact_without_a_label_belongs_to_the_one_before():
    facts = Facts([("time", "5 ms"), ("", "It could be less.")])
    assert markdown.text([facts]) == "- time: 5 ms\n  - It could be less.\n"
