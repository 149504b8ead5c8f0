"""The time of evaluate beside a bare Python loop, and its memory as the images grow."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from _common import LITEGAUGE, interleaved, model, peak_bytes, report
from PIL import Image

BARE_LOOP = """
import sys
import numpy as np
from ai_edge_litert.interpreter import Interpreter

interpreter = Interpreter(sys.argv[1], num_threads=1)
interpreter.allocate_tensors()
(first,), (last,) = interpreter.get_input_details(), interpreter.get_output_details()
correct = 0
for case, label in zip(np.load(sys.argv[2]), np.loadtxt(sys.argv[3])):
    interpreter.set_tensor(first["index"], case.reshape(first["shape"]))
    interpreter.invoke()
    correct += interpreter.get_tensor(last["index"]).argmax() == label
print(correct)
"""


def write_images(folder, count):
    random = np.random.default_rng(0)
    for number in range(count):
        path = folder / str(number % 2) / f"{number}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(random.integers(256, size=(32, 32, 3), dtype=np.uint8)).save(path)


keywords = model("kws_ref_model.tflite")
features = model("../data/kws_features.npy")
labels = model("../data/kws_labels.txt")
ours, bare = interleaved(
    [LITEGAUGE, "evaluate", keywords, "--inputs", features, "--labels", labels],
    [sys.executable, "-c", BARE_LOOP, keywords, features, labels],
)
report("a bare loop over the 1,000 keyword cases, seconds", bare)
report("evaluate, less 0.4 s, over that loop", (ours - 0.4) / bare, at_most=1.5)

peaks = []
for count in (1_000, 10_000):
    with tempfile.TemporaryDirectory() as folder:
        write_images(Path(folder), count)
        command = [LITEGAUGE, "evaluate", model("vww_96_int8.tflite"), "--inputs", folder]
        peaks.append(peak_bytes(command))
report("peak memory with 10,000 images over that with 1,000", peaks[1] / peaks[0], at_most=1.1)
