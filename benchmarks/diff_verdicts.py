"""How often diff finds a planted fault at its op, and how often it blames a healthy model.

A fault counts if it moves an output further from the int8 model's than that is from the float
twin's, on the same cases. With the folder of public models, two public pairs are tried as well.
This takes about ten minutes.
"""

import sys
from collections import Counter
from typing import NamedTuple

import numpy as np
from _common import model, report
from _faults import plant
from _networks import ACTIVATION_TYPES, NETWORKS, build, calibrate, with_all_outputs

import litegauge
from litegauge import Model, RunError
from litegauge.model.quantize import to_real

SEEDS = (0, 7, 11)
CASES = 10
PUBLIC_PAIRS = (
    ("pretrainedResnet.tflite", "pretrainedResnet_quant.tflite"),
    ("kws_ref_model_float32.tflite", "kws_ref_model.tflite"),
)


class Subject(NamedTuple):
    """A network as float32 and as int8, with other healthy forms of it by their names."""

    name: str
    twin: Model
    int8: Model
    others: dict


def built_subjects(first_seed):
    """Yield each seeded network in all its forms."""
    for number, network in enumerate(NETWORKS):
        seed = (first_seed, number)
        twin = build(network, seed, "float", {})
        ranges = calibrate(twin, seed=1)
        forms = {storage: build(network, seed, storage, ranges) for storage in ACTIVATION_TYPES}
        forms["int8 calibrated again"] = build(network, seed, "int8", calibrate(twin, seed=2))
        yield Subject(network.__name__, forms.pop("float"), forms.pop("int8"), forms)


def public_subjects():
    """Yield the public models that have a float twin."""
    for twin, int8 in PUBLIC_PAIRS:
        yield Subject(int8, Model(model(twin)), Model(model(int8)), {})


def run(subject_model, inputs, backend="reference"):
    """The stored values of a model's outputs, by name."""
    return litegauge.run(subject_model, inputs=[inputs], backend=backend).arrays


def real_output(subject_model, inputs):
    """The real values of a model's only output."""
    main = subject_model.graph.subgraphs[0]
    (values,) = run(subject_model, inputs).values()
    return to_real(values, main.tensors[main.outputs[0]])


def int8_cases(int8, random):
    """Cases that span the model's input range, as stored values and as real ones."""
    main = int8.graph.subgraphs[0]
    tensor = main.tensors[main.inputs[0]]
    stored = random.integers(-128, 128, (CASES, *tensor.shape), np.int8)
    return stored, to_real(stored, tensor)


def healthy_results(subject, stored, real):
    """Yield the name and the result of each comparison that must pass."""
    forms = {"int8": subject.int8, **subject.others}
    for name, form in forms.items():
        yield f"float against {name}", litegauge.diff(subject.twin, form, inputs=[real])
        if form is not subject.int8:
            yield f"int8 against {name}", litegauge.diff(subject.int8, form, inputs=[stored])
    yield "int8 against float", litegauge.diff(subject.int8, subject.twin, inputs=[stored])
    yield "generated inputs", litegauge.diff(subject.twin, subject.int8)
    for backend in ("xnnpack", "builtin"):
        dump = run(with_all_outputs(subject.int8), stored, backend)
        yield f"a dump of {backend}", litegauge.diff(subject.int8, inputs=[stored], expected=dump)


def harmful_faults(subject, stored, real, random, counts):
    """Yield the planted faults that run, and move an output further than quantization does."""
    healthy = real_output(subject.int8, stored)
    noise = np.abs(healthy - real_output(subject.twin, real)).max()
    for fault in plant(subject.int8, random):
        counts["planted"] += 1
        try:
            output = real_output(fault.model, stored)
        except RunError:
            counts["refused"] += 1
            continue
        if output.shape != healthy.shape or np.abs(output - healthy).max() > noise:
            yield fault


def faulty_dump(fault, stored, healthy_dump):
    """What a device with the fault would print: as many values as each tensor should have."""
    dump = {}
    for name, values in run(with_all_outputs(fault.model), stored).items():
        shape = healthy_dump[name].shape
        dump[name] = np.stack([np.resize(case, shape[1:]) for case in values])
    return dump


def measure(title, subjects, seed):
    """Print each false alarm and each missed fault, and then the rates."""
    counts = Counter()
    found = Counter()
    for number, subject in enumerate(subjects):
        random = np.random.default_rng((seed, number))
        stored, real = int8_cases(subject.int8, random)
        for name, result in healthy_results(subject, stored, real):
            counts["healthy"] += 1
            if result.verdict == "mismatch":
                counts["false alarms"] += 1
                print(f"false alarm: {subject.name}, {name}: {result.comparisons[0].finding}")

        healthy_dump = run(with_all_outputs(subject.int8), stored)
        for fault in harmful_faults(subject, stored, real, random, counts):
            counts["harmful"] += 1
            dump = faulty_dump(fault, stored, healthy_dump)
            results = {
                "the int8 model": litegauge.diff(subject.int8, fault.model, inputs=[stored]),
                "the float twin": litegauge.diff(subject.twin, fault.model, inputs=[real]),
                "a dump": litegauge.diff(subject.int8, inputs=[stored], expected=dump),
            }
            for against, result in results.items():
                blamed = result.first_mismatch
                is_found = blamed is not None and blamed.index == fault.op
                found[against] += is_found
                if not is_found:
                    what = f"{fault.kind} of op {fault.op}, {fault.change}"
                    outcome = result.comparisons[0].finding or result.verdict
                    print(f"missed with {against}: {subject.name}, {what}: {outcome}")
    report_counts(title, counts, found)


def report_counts(title, counts, found):
    """Print the counts, and the two rates beside their targets."""
    harmful = counts["harmful"]
    report(f"{title}: faults planted", counts["planted"])
    report(f"{title}: of those, refused by the runtime", counts["refused"])
    report(f"{title}: of those, harmful", harmful)
    for against, count in found.items():
        report(f"{title}: found at their op with {against}", count)
    share = 100 * found.total() / (len(found) * harmful)
    report(f"{title}: found at their op, %", share, at_least=98)
    report(f"{title}: false alarms, of {counts['healthy']}", counts["false alarms"], at_most=0)


if __name__ == "__main__":
    for seed in SEEDS:
        measure(f"built, seed {seed}", built_subjects(seed), seed)
    if len(sys.argv) > 1:
        measure("public", public_subjects(), SEEDS[0])
