"""The custom ops that public models often hold: what each is, and how to do without it."""

from typing import Literal, NamedTuple

ETHOS_U = "ethos-u"  # The op into which Vela compiles a model for Arm's NPU.
EDGE_TPU = "edgetpu-custom-op"  # The op into which Coral's compiler does the same for its NPU.

# The names that MediaPipe's op resolvers register.
_MEDIAPIPE_OPS = (
    "Convolution2DTransposeBias",
    "FusedBatchNormV3",
    "KmeansEmbeddingLookup",
    "Landmarks2TransformMatrix",
    "MaxPoolingWithArgmax2D",
    "MaxUnpooling2D",
    "NGramHash",
    "RaggedTensorToTensor",
    "Resampler",
    "TFSentencepieceTokenizeOp",
    "TransformLandmarks",
    "TransformTensorBilinear",
)
# Those of them that XNNPACK computes, although LiteRT has no kernel for them.
XNNPACK_OPS = ("Convolution2DTransposeBias", "MaxPoolingWithArgmax2D", "MaxUnpooling2D")


class CustomOpOrigin(NamedTuple):
    """Where a custom op comes from. No newer LiteRT or TFLite Micro brings its kernel."""

    family: Literal["flex", "ethos-u", "edge-tpu", "mediapipe"]
    cause: str  # A clause in which 'it' is the model: 'it was compiled for an Edge TPU'.
    fix: str  # A sentence that holds for every runtime.


_FLEX = CustomOpOrigin(
    "flex",
    "it has Flex ops, which need TensorFlow",
    "Convert the model with builtin ops only (no SELECT_TF_OPS).",
)
_VELA = CustomOpOrigin(
    "ethos-u",
    "it was compiled for an Ethos-U NPU",
    "Use the model from before Vela.",
)
_CORAL = CustomOpOrigin(
    "edge-tpu",
    "it was compiled for an Edge TPU",
    "Use the model from before edgetpu_compiler.",
)
_MEDIAPIPE = CustomOpOrigin(
    "mediapipe",
    "it was made for MediaPipe, which brings kernels of its own",
    "Run it in MediaPipe, or use a version of the model with builtin ops only.",
)


def origin_of(name: str) -> CustomOpOrigin | None:
    """Where the custom op of this name comes from, or None if it is not a known one."""
    if name.startswith("Flex"):
        return _FLEX
    if name == ETHOS_U:
        return _VELA
    if name == EDGE_TPU:
        return _CORAL
    if name in _MEDIAPIPE_OPS:
        return _MEDIAPIPE
    return None
