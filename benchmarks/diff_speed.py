"""The time of a default diff, and its memory as the cases grow."""

from _common import LITEGAUGE, interleaved, model, peak_bytes, report

(default,) = interleaved([LITEGAUGE, "diff", model("vww_96_int8.tflite")], rounds=3)
report("a default diff of vww_96_int8, seconds", default, at_most=10)

command = [LITEGAUGE, "diff", model("kws_ref_model.tflite"), "--backend", "xnnpack", "--cases"]
few, many = (peak_bytes([*command, str(count)]) for count in (20, 1000))
report("peak memory with 1,000 cases over that with 20", many / few, at_most=1.1)
