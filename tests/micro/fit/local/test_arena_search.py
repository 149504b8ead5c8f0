import models
import pytest
from support import needs_micro

import litegauge


@needs_micro
def test_this_machines_minimum_is_proven():
    model = models.conv_int8()
    least = litegauge.fit(model).host_min_arena_bytes
    with litegauge.MicroRunner(model, least) as runner:
        assert runner.run() > 0
    with pytest.raises(litegauge.RunError), litegauge.MicroRunner(model, least - 16) as runner:
        runner.run()
