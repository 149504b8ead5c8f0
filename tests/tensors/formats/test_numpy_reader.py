"""Reading numpy's files runs no code."""

import numpy as np
import pytest

from litegauge import UsageError
from litegauge.tensors.formats.read import read_tensors


@pytest.mark.parametrize("save", [np.save, np.savez, np.savez_compressed])
def test_pickles_are_never_loaded(tmp_path, save):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "sprung"), "w")

    with (tmp_path / "x.npz").open("wb") as file:
        save(file, np.array([Trap()]))
    with pytest.raises(UsageError, match="pickled Python objects"):
        read_tensors(tmp_path / "x.npz")
    assert not (tmp_path / "sprung").exists()
