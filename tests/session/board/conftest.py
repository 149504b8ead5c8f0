import pytest

from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import open_session


@pytest.fixture
def connect(request):
    """Open a session with the board at a port. It ends with the test."""

    def open_one(port, **options):
        session = open_session(RuntimeConfig.of({"port": port, **options}))
        request.addfinalizer(session.kill)
        return session

    return open_one
