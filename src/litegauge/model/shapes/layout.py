"""Shape rules of ops that compute nothing: they rearrange, repeat, describe or pass on tensors."""

import math

from litegauge.model.bound_op import BoundOp
from litegauge.model.shapes.rules import (
    MAX_OUTPUTS,
    RuleTable,
    Shape,
    input_ints,
    input_shape,
    input_shapes,
    insert_axis,
    positive_axis,
    replace_axis,
)

RULES = RuleTable()


@RULES.add("ASSIGN_VARIABLE CALL_ONCE")
def _no_output(op: BoundOp) -> list[Shape]:
    return []


@RULES.add("VAR_HANDLE RANK")
def _scalar(op: BoundOp) -> Shape:
    return ()


@RULES.add("SHAPE")
def _shape(op: BoundOp) -> Shape:
    return (len(input_shape(op)),)


@RULES.add("WHILE")
def _while(op: BoundOp) -> list[Shape]:
    """Each output is the last value of the loop variable that starts as that input."""
    return input_shapes(op)


@RULES.add("FILL")
def _fill(op: BoundOp) -> Shape:
    return tuple(input_ints(op, 0))


@RULES.add("BROADCAST_TO")
def _broadcast_to(op: BoundOp) -> Shape:
    return tuple(input_ints(op, 1))


@RULES.add("TILE")
def _tile(op: BoundOp) -> Shape:
    axes = zip(input_shape(op), input_ints(op, 1), strict=True)
    return tuple(size * repeats for size, repeats in axes)


@RULES.add("TRANSPOSE")
def _transpose(op: BoundOp) -> Shape:
    permutation = input_ints(op, 1)
    return tuple(input_shape(op)[axis] for axis in permutation)


@RULES.add("RESHAPE")
def _reshape(op: BoundOp) -> Shape:
    """The new shape is the second input if that is a vector, and otherwise an option."""
    shape_input = op.optional(1)
    if shape_input is not None and len(shape_input.shape) == 1:
        shape = input_ints(op, 1)
    else:
        shape = [int(size) for size in op.option("newShape", ())]
    count = math.prod(input_shape(op))
    if -1 in shape:  # That dimension takes whatever the others leave.
        others = -math.prod(shape)
        shape[shape.index(-1)] = count // others
    if math.prod(shape) != count:
        raise ValueError(f"{count} elements do not fill shape {shape}")
    return tuple(shape)


@RULES.add("SQUEEZE")
def _squeeze(op: BoundOp) -> Shape:
    """Remove the named axes where their size is 1. If none is named, all are meant."""
    shape = input_shape(op)
    named = {positive_axis(int(axis), len(shape)) for axis in op.option("squeezeDims", ())}
    axes = named or range(len(shape))
    return tuple(size for axis, size in enumerate(shape) if size != 1 or axis not in axes)


@RULES.add("EXPAND_DIMS")
def _expand_dims(op: BoundOp) -> Shape:
    axis = input_ints(op, 1)[0]
    shape = input_shape(op)
    return insert_axis(shape, positive_axis(axis, len(shape) + 1), 1)


@RULES.add("PACK")
def _pack(op: BoundOp) -> Shape:
    shape = input_shape(op)
    axis = positive_axis(op.option("axis"), len(shape) + 1)
    return insert_axis(shape, axis, len(op.inputs))


@RULES.add("UNPACK")
def _unpack(op: BoundOp) -> list[Shape]:
    shape = input_shape(op)
    axis = positive_axis(op.option("axis"), len(shape))
    return [replace_axis(shape, axis)] * min(shape[axis], MAX_OUTPUTS)


@RULES.add("CONCATENATION")
def _concatenation(op: BoundOp) -> Shape:
    first = input_shape(op)
    axis = positive_axis(op.option("axis"), len(first))
    shapes = input_shapes(op)
    if len({replace_axis(shape, axis) for shape in shapes}) > 1:
        raise ValueError("the inputs differ on another axis")
    return replace_axis(first, axis, sum(shape[axis] for shape in shapes))


@RULES.add("SPLIT")
def _split(op: BoundOp) -> list[Shape]:
    """The inputs are the axis, and then the data."""
    given_axis = input_ints(op, 0)[0]
    shape = input_shape(op, 1)
    axis = positive_axis(given_axis, len(shape))
    count = op.option("numSplits")
    if shape[axis] % count:
        raise ValueError(f"{shape[axis]} does not divide into {count} parts")
    return [replace_axis(shape, axis, shape[axis] // count)] * min(count, MAX_OUTPUTS)


@RULES.add("SPLIT_V")
def _split_v(op: BoundOp) -> list[Shape]:
    """The inputs are the data, the sizes and the axis. A size of -1 takes what the others leave."""
    sizes = input_ints(op, 1)
    given_axis = input_ints(op, 2)[0]
    shape = input_shape(op)
    axis = positive_axis(given_axis, len(shape))
    others = sum(sizes) + 1  # Without the -1.
    rest = shape[axis] - others
    return [replace_axis(shape, axis, rest if size == -1 else size) for size in sizes]


@RULES.add("PAD PADV2 MIRROR_PAD")
def _pad(op: BoundOp) -> Shape:
    """The second input holds the padding before and after each axis."""
    paddings = input_ints(op, 1)
    axes = zip(input_shape(op), paddings[::2], paddings[1::2], strict=True)
    return tuple(before + size + after for size, before, after in axes)


@RULES.add("SPACE_TO_DEPTH DEPTH_TO_SPACE")
def _space_and_depth(op: BoundOp) -> Shape:
    batch, height, width, depth = input_shape(op)
    block = op.option("blockSize")
    if op.name == "SPACE_TO_DEPTH":
        return (batch, height // block, width // block, depth * block * block)
    return (batch, height * block, width * block, depth // (block * block))


@RULES.add("SPACE_TO_BATCH_ND BATCH_TO_SPACE_ND")
def _space_and_batch(op: BoundOp) -> Shape:
    """The inputs are the data, each spatial axis's block size, and its two paddings or crops."""
    shape = input_shape(op)
    blocks = input_ints(op, 1)
    edges = input_ints(op, 2)
    axes = zip(shape[1:], blocks, edges[::2], edges[1::2], strict=False)
    if op.name == "SPACE_TO_BATCH_ND":
        batch = shape[0] * math.prod(blocks)
        spatial = [(before + size + after) // block for size, block, before, after in axes]
    else:
        batch = shape[0] // math.prod(blocks)
        spatial = [size * block - before - after for size, block, before, after in axes]
    return (batch, *spatial, *shape[1 + len(blocks) :])
