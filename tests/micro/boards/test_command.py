import pytest
from click.shell_completion import ShellComplete

import litegauge
from litegauge.cli.main import cli as group


def test_all_boards_are_listed_within_80_columns(cli):
    outcome = cli("boards")
    assert "nano33ble nRF52840 64 256K - 960K cortex-m4-cmsis" in outcome.words
    assert max(map(len, outcome.out.splitlines())) <= 80
    assert len(cli("boards", "--json").json["boards"]) == 31


def test_a_chip_narrows_the_list_and_one_board_shows_its_sources(cli):
    assert [each.name for each in litegauge.boards("nRF52840").boards] == [
        "nano33ble",
        "nrf52840-dk",
    ]
    assert "64 MHz, from platformio/" in cli("boards", "nano33ble").words
    assert "flash unknown" in cli("boards", "grove").words


def test_a_name_without_a_match_is_refused():
    with pytest.raises(litegauge.UsageError, match="Did you mean 'teensy41'"):
        litegauge.boards("teensy14")


@pytest.mark.parametrize("command", ["fit", "profile", "compare", "export", "report"])
def test_the_shell_completes_boards(command):
    completion = ShellComplete(group, {}, "litegauge", "_LITEGAUGE_COMPLETE")
    found = completion.get_completions([command, "model.tflite", "--board"], "pic")
    assert [each.value for each in found] == ["pico", "pico2"]
