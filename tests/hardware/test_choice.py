import pytest

from litegauge import UsageError
from litegauge.hardware.boards import all_boards
from litegauge.hardware.choice import choose_targets
from litegauge.hardware.targets import DEFAULT_TARGETS


def test_without_options_the_default_targets_are_judged():
    choice = choose_targets()
    assert choice.judged == choice.computed == DEFAULT_TARGETS
    assert choice.settings == {"target": None, "board": None, "clock_hz": None, "build": "default"}


def test_a_board_supplies_what_is_left_out():
    assert choose_targets(board="nano33ble").settings == {
        "target": "cortex-m4-cmsis",
        "board": "nano33ble",
        "clock_hz": 64e6,
        "build": "size",
    }
    choice = choose_targets("cortex-m4", board="Nano 33 BLE", clock="32 MHz", build="Release")
    assert (choice.name, choice.clock_hz, choice.build) == ("cortex-m4", 32e6, "release")


def test_every_board_is_found_by_its_name_its_title_and_its_chip():
    assert len(all_boards()) == 31
    for board in all_boards().values():
        assert choose_targets(board=board.name.upper()).board == board
        assert choose_targets(board=board.title).board == board
        assert choose_targets(board.chip).name == board.target
        assert "ram_bytes" in board.sources


@pytest.mark.parametrize(
    ("name", "target", "core"),
    [
        ("nrf52840", "cortex-m4-cmsis", "Cortex-M4"),
        ("esp32s3", "esp32-s3", None),
        ("ESP32_C3", "esp32", "RISC-V"),
        ("cortex-m7", "cortex-m4-cmsis", "Cortex-M7"),
        ("cortex-m0+", "cortex-m0plus-cmsis", "Cortex-M0+"),
        ("cortex-m85", "cortex-m55-cmsis", "Cortex-M85"),
        ("cortex-m4", "cortex-m4", None),
    ],
)
def test_a_chip_or_a_core_finds_its_target(name, target, core):
    choice = choose_targets(name)
    assert (choice.name, choice.core) == (target, core)


@pytest.mark.parametrize(
    ("options", "hint"),
    [
        ({"board": "nrf52840"}, "nano33ble, nrf52840-dk.*--target cortex-m4-cmsis"),
        ({"board": "esp32s3"}, "xiao-esp32s3.*--target esp32-s3"),
        ({"board": "nano33bel"}, "Did you mean 'nano33ble'"),
        ({"board": ""}, "litegauge boards"),
        ({"target": "pico"}, "--board with one of: pico, pico2"),
        ({"target": "stm32f411"}, "blackpill-f411"),
        ({"target": "risc-v"}, "rv32"),
        ({"target": "esp32", "board": "pico"}, "cannot run target esp32"),
        ({"clock": "64"}, "64MHz"),
        ({"clock": "fast"}, "64MHz"),
        ({"build": "debug"}, "default, release, size"),
    ],
)
def test_a_wrong_name_gets_a_suggestion(options, hint):
    with pytest.raises(UsageError, match=hint):
        choose_targets(**options)
