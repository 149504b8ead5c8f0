"""Plant one fault in an int8 model, as a broken converter or kernel would."""

import copy
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from litegauge import Model
from litegauge.model import shapes
from litegauge.model.schema import fb

CHANNEL_AXES = {"CONV_2D": 0, "DEPTHWISE_CONV_2D": 3, "FULLY_CONNECTED": 0}
SCALE_FACTORS = (0.25, 0.5, 0.8, 1.25, 2, 4)
ACTIVATIONS = fb.ActivationFunctionType


class Fault(NamedTuple):
    """A model with one change, the index of the op that has it, and the change in words."""

    kind: str
    op: int
    change: str
    model: Model


class Draft:
    """A model's tensors and ops while one op is being changed."""

    def __init__(self, model, index):
        self._graph = model.graph
        (self._main,) = model.graph.subgraphs
        self.tensors = list(self._main.tensors)
        self._ops = list(self._main.operators)
        self._index = index
        self.op = self._ops[index]

    def set_values(self, index, values):
        """Replace the stored values of the constant at that index."""
        self.tensors[index] = replace(self.tensors[index], data=memoryview(values.tobytes()))

    def set_quantization(self, index, **changes):
        """Replace fields of the quantization of the tensor at that index."""
        quantization = replace(self.tensors[index].quantization, **changes)
        self.tensors[index] = replace(self.tensors[index], quantization=quantization)

    def set_options(self, **changes):
        """Replace some of the op's options."""
        options = copy.copy(self.op.options)
        vars(options).update(changes)
        self._ops[self._index] = replace(self.op, options=options)

    def set_inputs(self, inputs):
        """Replace the indices of the op's inputs."""
        self._ops[self._index] = replace(self.op, inputs=inputs)

    def model(self):
        """The changed model, with the shapes that follow from the change."""
        for op in self._ops[self._index :]:
            (shape,) = shapes.output_shapes(op, [self.tensors[index] for index in op.inputs])
            output = self.tensors[op.outputs[0]]
            if shape != output.shape:
                self.tensors[op.outputs[0]] = replace(output, shape=shape, shape_signature=None)
        main = replace(self._main, tensors=tuple(self.tensors), operators=tuple(self._ops))
        return Model.from_graph(replace(self._graph, subgraphs=(main,)))


def change_filter(draft, random):
    """Zero one filter, negate it, or overwrite it with its neighbour."""
    values = draft.tensors[draft.op.inputs[1]].values.copy()
    filters = np.moveaxis(values, CHANNEL_AXES[draft.op.name], 0)
    channel = random.integers(len(filters))
    changes = {"zeroed": 0, "negated": -filters[channel], "overwritten": filters[channel - 1]}
    change = random.choice(list(changes))
    filters[channel] = changes[change]
    draft.set_values(draft.op.inputs[1], values)
    return f"channel {channel} {change}"


def change_bias(draft, random):
    """Zero the whole bias, or move that of one channel."""
    bias = draft.tensors[draft.op.inputs[2]]
    values = bias.values.copy()
    if random.random() < 1 / 3:
        draft.set_values(draft.op.inputs[2], np.zeros_like(values))
        return "zeroed"
    channel = random.integers(len(values))
    steps = random.choice((-64, -16, -4, 4, 16, 64))
    scales = np.broadcast_to(bias.quantization.scales, values.shape)
    shifted = values[channel] + steps * draft.tensors[draft.op.outputs[0]].scale / scales[channel]
    values[channel] = np.clip(shifted, -(2**30), 2**30)
    draft.set_values(draft.op.inputs[2], values)
    return f"channel {channel} moved by {steps} steps of the output"


def change_weight_scale(draft, random):
    """Multiply one scale of the weights: a channel's, or the only one."""
    scales = list(draft.tensors[draft.op.inputs[1]].quantization.scales)
    channel = random.integers(len(scales))
    factor = random.choice(SCALE_FACTORS)
    scales[channel] *= factor
    draft.set_quantization(draft.op.inputs[1], scales=tuple(scales))
    return f"scale {channel} times {factor}"


def change_output_scale(draft, random):
    """Multiply the scale of the op's output."""
    output = draft.op.outputs[0]
    factor = random.choice(SCALE_FACTORS)
    draft.set_quantization(output, scales=(draft.tensors[output].scale * factor,))
    return f"times {factor}"


def change_zero_point(draft, random):
    """Zero, negate or move the zero point of the op's output."""
    output = draft.op.outputs[0]
    old = draft.tensors[output].zero_point
    candidates = [0, -old, old - 64, old - 16, old + 16, old + 64]
    new = random.choice([each for each in candidates if each != old and -128 <= each <= 127])
    draft.set_quantization(output, zero_points=(int(new),))
    return f"{old} to {new}"


def change_activation(draft, random):
    """Fuse another activation, or none."""
    old = draft.op.option("fusedActivationFunction")
    names = ("NONE", "RELU", "RELU6", "RELU_N1_TO_1")
    name = random.choice([each for each in names if getattr(ACTIVATIONS, each) != old])
    draft.set_options(fusedActivationFunction=getattr(ACTIVATIONS, name))
    return f"to {name}"


def change_padding(draft, random):
    """Exchange SAME and VALID, or the two sides of a PAD."""
    if draft.op.name == "PAD":
        paddings = draft.tensors[draft.op.inputs[1]].values
        draft.set_values(draft.op.inputs[1], paddings[:, ::-1])
        return "on the other side"
    is_same = draft.op.option("padding") == fb.Padding.SAME
    draft.set_options(padding=fb.Padding.VALID if is_same else fb.Padding.SAME)
    return "to VALID" if is_same else "to SAME"


def change_stride(draft, random):
    """Change the stride along one axis."""
    option = str(random.choice(("strideH", "strideW")))
    stride = 2 if draft.op.option(option) == 1 else 1
    draft.set_options(**{option: stride})
    return f"{option} to {stride}"


def swap_operands(draft, random):
    """Reverse the order of the op's inputs."""
    draft.set_inputs(draft.op.inputs[::-1])
    return "swapped"


WINDOWED = ("CONV_2D", "DEPTHWISE_CONV_2D", "MAX_POOL_2D")
RESCALING = (*CHANNEL_AXES, "ADD", "SUB", "MEAN")
# Each kind of fault, with the ops that can have it.
KINDS = {
    "filter": (change_filter, CHANNEL_AXES),
    "bias": (change_bias, CHANNEL_AXES),
    "weight scale": (change_weight_scale, CHANNEL_AXES),
    "output scale": (change_output_scale, RESCALING),
    "zero point": (change_zero_point, RESCALING),
    "activation": (change_activation, (*CHANNEL_AXES, "ADD", "SUB")),
    "padding": (change_padding, (*WINDOWED, "PAD")),
    "stride": (change_stride, WINDOWED),
    "operands": (swap_operands, ("SUB", "CONCATENATION")),
}


def plant(model, random):
    """Yield a fault of each kind in an early, a middle and a late op of those that can have it."""
    ops = model.graph.subgraphs[0].operators
    for kind, (change, op_names) in KINDS.items():
        suitable = [index for index, op in enumerate(ops) if op.name in op_names]
        for third in np.array_split(suitable, 3):
            if not len(third):
                continue
            index = int(random.choice(third))
            draft = Draft(model, index)
            description = change(draft, random)
            try:
                faulty = draft.model()
            except ValueError:
                continue  # The shapes of a later op do not fit, so no converter would write it.
            yield Fault(kind, index, description, faulty)
