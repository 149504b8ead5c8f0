import models
import pytest
from micro.networks import (
    M4,
    M4_CMSIS,
    M55,
    noise,
    single,
    troubled,
)

import litegauge
from litegauge.model.builder import constants
from litegauge.model.builder.builder import Builder
from litegauge.render.views.fit_verdict import sentence


def test_a_figure_stands_beside_a_blocker():
    model = single("FULLY_CONNECTED", (1, 8), "float32", constants.weights(noise(8, 8), axis=None))
    fit = litegauge.fit(model, no_run=True).targets[M4]
    assert (fit.min_arena_bytes > 0, fit.exact) == (True, False)


def test_the_gate_names_the_shortfall(cli, saved):
    path = saved(single("DEPTHWISE_CONV_2D", (1, 6, 6, 5), "int8", noise(1, 3, 3, 5)))
    outcome = cli("fit", path, "--no-run", "--target", M55, "--max-arena", "4KiB")
    assert outcome.code == 1
    assert f"over the budget of 4,096 bytes by 1,264 bytes on {M55}." in outcome.words
    outcome = cli("fit", path, "--no-run", "--target", M55, "--max-arena", "5360")
    assert outcome.code == 0
    assert f"fits in 5,360 bytes, leaving 0 bytes on {M55}." in outcome.words
    assert cli("fit", path, "--no-run", "--max-arena", "4KiB").code == 1
    assert sentence(litegauge.fit(path, no_run=True)) == (
        f"The model needs an arena of 928 bytes on {M4}, 928 on {M4_CMSIS} and 5,360 on {M55}."
    )


def test_the_command_explains_and_saves(cli, saved, tmp_path):
    path = saved(models.counter())
    outcome = cli("fit", path, "--no-run", "--details", "--save", tmp_path / "fit.json")
    for words in ("resource variables 1", "alive at the peak", "by op", "GCC 12.2.1", "QEMU"):
        assert words in outcome.words
    assert max(map(len, outcome.out.splitlines())) <= 80
    assert litegauge.load(tmp_path / "fit.json") == litegauge.fit(path, no_run=True)
    outcome = cli("fit", saved(troubled()), "--no-run")
    assert (outcome.code, "does not run on any target (7 blockers)" in outcome.words) == (1, True)


@pytest.mark.parametrize("options", [("--target", "cortex-m23"), ("--max-arena", "64KB")])
def test_bad_options_are_refused(cli, options):
    outcome = cli("fit", "sample:dscnn", *options)
    assert (outcome.code, outcome.out, options[1] in outcome.err) == (2, "", True)


def test_a_subgraph_that_calls_itself_is_refused():
    b = Builder()
    b.call_once(init_subgraph_index=0)
    with pytest.raises(litegauge.UsageError, match="calls itself"):
        litegauge.fit(b.build(b.input((1,))), no_run=True)
