import models
import pytest
from support import needs_micro

import litegauge

pytestmark = needs_micro


def test_the_model_runs_in_the_measured_arena_and_in_no_smaller_one(port, network):
    result = litegauge.fit(network, port=port)
    smallest = result.on_board.min_arena_bytes
    assert (result.exit_code, result.on_board.same_outputs) == (0, True)
    with litegauge.MicroRunner(network, smallest, port=port) as runner:
        runner.run()
    with pytest.raises(litegauge.RunError):
        litegauge.MicroRunner(network, smallest - 16, port=port)


def test_a_hostile_line_gives_the_same_arena(hostile, network):
    expected = litegauge.fit(network).host_min_arena_bytes  # The rig runs the same wheel.
    assert litegauge.fit(network, port=hostile.port).on_board.min_arena_bytes == expected


def test_the_model_is_sent_once_even_if_it_only_just_fits(rig):
    model = models.dense(64, layers=3)
    needed = litegauge.fit(model).host_min_arena_bytes
    board = rig(ram_bytes=model.size_bytes + needed + 320, resets_on_open=True)
    assert litegauge.fit(model, port=board.port).on_board.min_arena_bytes == needed
    assert board.counts.received_bytes < 1.2 * model.size_bytes


def test_the_view_sets_it_beside_the_computed_one_and_holds_it_to_the_budget(rig, cli, saved):
    arguments = ("fit", saved(models.dense()), "--port", rig().port, "--target", "cortex-m4")
    result = cli(*arguments, "--json").json
    measured = result["on_board"]["min_arena_bytes"]
    computed = result["targets"]["cortex-m4"]["min_arena_bytes"]
    outcome = cli(*arguments, "--max-arena", computed)
    assert outcome.code == 1
    assert (
        f"needs an arena of {measured:,} bytes, which is {measured - computed:,}" in outcome.words
    )
    assert (
        f"computed {computed:,} for cortex-m4: {measured - computed:,} bytes less" in outcome.words
    )


@pytest.mark.parametrize(
    ("switches", "words"),
    [
        ({"ram_bytes": 2048}, "RAM cannot hold"),
        ({"lacks_ops": ("RESHAPE",)}, "no kernel for RESHAPE"),
        ({"faulty_op": "RESHAPE"}, "reset at op 3 (RESHAPE)"),
    ],
)
def test_a_model_that_the_board_cannot_run_is_no_pass(rig, network, cli, saved, switches, words):
    outcome = cli("fit", saved(network), "--port", rig(**switches).port)
    assert outcome.code == 1
    assert "Does not run: " in outcome.words
    assert words in outcome.words


@pytest.mark.parametrize("options", [{"port": "COM3", "no_run": True}, {"baud": 9600}])
def test_options_that_would_be_ignored_are_refused(options):
    with pytest.raises(litegauge.UsageError, match="--port"):
        litegauge.fit(models.dense(), **options)
