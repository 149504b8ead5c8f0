import os

import numpy as np

from litegauge.model.builder.builder import Builder


def two_inputs():
    b = Builder()
    x, n = b.input((1, 2), name="x:0"), b.input((1, 2), "int32", name="n")
    return b.build(b.add(x, x, name="double"), b.add(n, n, name="twice"))


def test_shapes_ranges_value_files_and_output_files(benchmark, tmp_path, wire):
    with_colon = "a.bin" if os.name == "nt" else "a:b.bin"  # There the drive has one.
    values, raw, proto = (tmp_path / name for name in (with_colon, "out.bin", "out.pb"))
    values.write_bytes(np.arange(6, dtype="<f4").tobytes())
    outcome = benchmark(
        two_inputs(),
        "--input_layer=x:0,other",
        "--input_layer_shape=3,2:2,2",
        "--input_layer_value_range=other,-7,-7",
        f"--input_layer_value_files=x::0:{str(values).replace(':', '::')}",
        f"--output_filepath={raw}",
        f"--output_proto_filepath={proto}",
    )
    assert outcome.code == 0
    assert "WARN: Tensor # 1 is named n but flags call it other" in outcome.out
    doubled = (2 * np.arange(6, dtype="<f4")).tobytes()
    assert raw.read_bytes() == doubled + np.full(4, -14, "<i4").tobytes()
    first, second = wire(proto.read_bytes(), 1)[1]
    assert (wire(first)[1], wire(first, 2, 2)[1]) == ([b"double"], [doubled])
    minus_14 = b"\xf2" + b"\xff" * 8 + b"\x01"
    assert (wire(second)[1], wire(second, 2, 3)[1]) == ([b"twice"], [minus_14 * 4])
