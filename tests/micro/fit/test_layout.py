import numpy as np
from micro import networks

import litegauge


def test_the_layout_accounts_for_every_byte():
    result = litegauge.fit(networks.tangle(0, 12), no_run=True)
    for fit in result.targets.values():
        layout = fit.layout
        assert layout.head_bytes + layout.tail_bytes + layout.spare_bytes == fit.min_arena_bytes
        assert sum(layout.persistent_bytes.values()) == layout.tail_bytes
        assert fit.recommended_arena_bytes >= 1.1 * fit.min_arena_bytes
        taken = np.zeros((len(result.operators), layout.head_bytes), int)
        for b in layout.buffers:
            taken[b.first_op : b.last_op + 1, b.offset_bytes : b.offset_bytes + b.size_bytes] += 1
        assert (taken.max(), taken[:, -1].any()) == (1, True)
        assert taken.sum(axis=1).tolist() == layout.live_bytes
        peak = layout.activation_bytes + layout.scratch_bytes
        assert layout.live_bytes[layout.peak_op] == max(layout.live_bytes) == peak
