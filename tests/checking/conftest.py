import pytest


@pytest.fixture
def folder(tmp_path):
    """Write models or other bytes under their relative paths, and return the folder."""

    def write(name, contents):
        (tmp_path / name).mkdir(exist_ok=True)
        for path, content in contents.items():
            file = tmp_path / name / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(bytes(content))
        return tmp_path / name

    return write
