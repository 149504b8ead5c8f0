from litegauge.compat.tflm_tables import text_table


def test_the_table_has_upstreams_padding():
    rows = [["Total", "84436", "100.00"], ["NonPersistent", "55296", "65.49"]]
    assert list(text_table("Arena", ["Arena", "Bytes", "% Arena"], rows)) == [
        "[[ Table ]]: Arena",
        "        Arena   Bytes   % Arena",
        "        Total | 84436 |   100.00",
        "NonPersistent | 55296 |    65.49",
    ]
