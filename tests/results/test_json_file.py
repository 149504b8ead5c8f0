import models


def test_saving_never_destroys_the_model(cli, saved):
    path = saved(model := models.dense())
    assert cli("inspect", path, "--save", path).code == 2
    assert path.read_bytes() == bytes(model)
