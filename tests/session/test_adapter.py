"""Which GPU ran a model, and the refusal of one that is not what was asked for."""

import models
import pytest

import litegauge
from litegauge import RunError
from litegauge.render.words import describe_adapter
from litegauge.results.records import Adapter
from litegauge.session.config import RuntimeConfig
from litegauge.session.failures import check_adapter
from litegauge.session.runtime_log import selected_adapter

GPU = RuntimeConfig.of({"accelerator": "gpu"})
SOFTWARE_GPU = RuntimeConfig.of({"accelerator": "software-gpu"})


def logged(name, kind):
    facts = f"{name}, arch=a, vendor=v, backend=Vulkan, adapterType={kind}"
    return selected_adapter(["INFO: other", f"I0000 environment.cc:571] Selected adapter: {facts}"])


def test_a_real_gpu_is_not_called_software():
    adapter = logged("Card (rev. 2, 8 GB)", "Discrete GPU")
    assert adapter == Adapter("Card (rev. 2, 8 GB)", "discrete", "Vulkan")
    check_adapter(GPU, adapter)
    with pytest.raises(RunError, match="chose a real GPU"):
        check_adapter(SOFTWARE_GPU, adapter)


def test_an_adapter_that_cannot_be_told_is_used_and_called_unknown():
    assert selected_adapter(["INFO: other"]) is None
    for adapter in (Adapter(), logged("Card", "Other")):
        check_adapter(GPU, adapter)
        assert "unknown" in describe_adapter(adapter)


@pytest.mark.parametrize("command", ["bench", "diff", "kernels"])
def test_a_software_adapter_is_refused(software_gpu, cli, saved, command):
    model = [] if command == "kernels" else [saved(models.dense())]
    outcome = cli(command, *model, "--accelerator", "gpu")
    assert outcome.code == 3
    assert "no GPU was found, only llvmpipe" in outcome.err
    assert "median" not in outcome.out


def test_software_that_is_asked_for_is_recorded_and_shown(software_gpu, cli, saved, tmp_path):
    options = ("--accelerator", "software-gpu", "--runs", 3, "--save", tmp_path / "bench.json")
    outcome = cli("bench", saved(models.dense()), *options)
    (row,) = litegauge.load(tmp_path / "bench.json").benchmarks
    assert (row.label, row.settings["precision"]) == ("compiled software-gpu", "float16")
    assert (row.host.adapter.type, row.host.adapter.api) == ("software", "Vulkan")
    assert "through Vulkan, which is software on the CPU and no GPU" in outcome.words
