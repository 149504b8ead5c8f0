import re

import pytest
from compat.helpers import FIRST_VALUES, tripler

from litegauge import InputGenerator, UsageError
from litegauge.model.builder.builder import Builder


def passing(count=4, **kinds):
    b = Builder()
    return b.build(*(b.input((count,), kind, name=name) for name, kind in kinds.items()))


@pytest.mark.parametrize(("distribution", "kind"), FIRST_VALUES)
def test_unseeded_values_are_upstreams(distribution, kind):
    generator = InputGenerator(passing(a=kind))
    for _ in range(2):
        generator.generate_input(distribution)
        assert generator.get_inputs() == [("a", FIRST_VALUES[distribution, kind])]


def test_the_generators_run_through_the_inputs_in_name_order():
    generator = InputGenerator(passing(2, c="int8", a="int8", b="uint8", B="int32"))
    generator.generate_input("UNIFORM")
    inputs = dict(generator.get_inputs())
    assert (list(inputs), inputs["a"], inputs["b"]) == (["B", "a", "b", "c"], "86,-27", "199,203")
    assert re.fullmatch(r"-?\d+,-?\d+", inputs["B"])
    generator.generate_input("GAUSSIAN")
    assert [values for _, values in generator.get_inputs()[1:]] == ["-10,-92", "117,35", "57,-91"]


def test_a_seed_reaches_the_whole_range():
    generator, seen = InputGenerator(passing(9000, a="int8")), []
    for seed in (1, 2, 1):
        generator.generate_input("uniform", seed)
        seen.append(generator.get_inputs()[0][1])
    assert seen[0] == seen[2] != seen[1]
    assert len(set(seen[0].split(","))) == 256


def test_a_file_round_trips_without_a_model(tmp_path):
    first, second = InputGenerator(passing(**{"in:0": "float32", "b": "int8"})), InputGenerator()
    first.generate_input()
    first.write_inputs_to_file(tmp_path / "inputs")
    for _ in range(2):
        second.read_inputs_from_file(tmp_path / "inputs")
    assert second.get_inputs() == first.get_inputs()
    assert (tmp_path / "inputs").read_text().startswith("b:-10,-92,57,-91\nin:0:-0.0813105106,")


def test_the_generators_errors(tmp_path):
    for call, words in (
        (InputGenerator().generate_input, "load_model"),
        (lambda: InputGenerator(tripler(), "other"), "no signature 'other'"),
        (lambda: InputGenerator(tripler()).generate_input("POISSON"), "Unsupported distribution"),
        (lambda: InputGenerator().read_inputs_from_file(tmp_path / "none"), "cannot read"),
        (lambda: InputGenerator().write_inputs_to_file(tmp_path / "none"), "no inputs"),
    ):
        with pytest.raises(UsageError, match=words):
            call()
