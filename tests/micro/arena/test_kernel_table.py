from support import needs_micro

from litegauge import Model, RunError
from litegauge.backends import MICRO
from litegauge.hardware.targets import TARGETS
from litegauge.micro.arena.kernel_table import BUILTIN_KERNELS, CUSTOM_KERNELS
from litegauge.model.entry import select
from litegauge.model.graph import Graph, Operator, Subgraph, Tensor
from litegauge.model.schema import OP_CODES
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import RestartingSession
from litegauge.session.python_worker import client


def test_the_table_has_every_kernel():
    assert (len(BUILTIN_KERNELS), len(CUSTOM_KERNELS)) == (100, 17)
    assert set(BUILTIN_KERNELS) <= set(OP_CODES)
    assert set(CUSTOM_KERNELS).isdisjoint(OP_CODES)


def test_every_target_has_a_size_for_each_struct_in_the_table():
    for target in TARGETS.values():
        assert set(target.kernels.replaced_structs) <= set(target.layout.sizes)
        for kernel in (*BUILTIN_KERNELS.values(), *CUSTOM_KERNELS.values()):
            assert kernel.options is None or kernel.options in target.layout.option_structs
            assert kernel.data is None or target.sizeof(kernel.data) > 0


def is_registered(sessions, op):
    """Whether the runtime gets past this op, to fail on an unknown one that follows it.

    It looks up every op before it prepares any, so the op needs no real operands.
    """
    # The runtime does not name a custom op that it lacks, so only one of the two may be custom.
    name = "TILE" if op.custom else "NoSuchOp"
    unknown = Operator(name, (0,), (0,), custom=not op.custom)
    main = Subgraph((Tensor("x", "float32", (1,)),), (op, unknown), inputs=(0,), outputs=(0,))
    try:
        sessions.current().load(select(Model.from_graph(Graph((main,)))))
    except RunError as error:
        return error.message.endswith(f"no kernel for {name} (op 1)")
    raise AssertionError("an unknown op was loaded")


@needs_micro
def test_the_table_names_the_ops_that_the_package_has(monkeypatch):
    # Searching each failed model for further missing ops would take a worker each.
    monkeypatch.setattr(client, "with_all_missing_ops", lambda error, *_: error)
    with RestartingSession(RuntimeConfig(MICRO.name)) as sessions:
        builtin = {
            name
            for name in OP_CODES.keys() - {"CUSTOM"}
            if is_registered(sessions, Operator(name, (0,), (0,)))
        }
        custom = {
            name
            for name in (*CUSTOM_KERNELS, "SignalNothing")
            if is_registered(sessions, Operator(name, (0,), (0,), custom=True))
        }
    assert builtin == set(BUILTIN_KERNELS)
    assert custom == set(CUSTOM_KERNELS)
