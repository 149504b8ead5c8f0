from litegauge.render import markdown
from litegauge.render.blocks import Table


def test_a_name_stays_text_in_markdown():
    table = Table(("name",), "l", [("a|b <img> [x](y) @team\nmy_model",)])
    row = markdown.text([table]).splitlines()[2]
    assert row == r"| a\|b \<img\> \[x\](y) `@team\nmy_model` |"
