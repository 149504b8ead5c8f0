import re
import subprocess

from micro.compiling import needs_compilers, needs_headers, ops_with_kernels, real_headers

from litegauge.micro.arena.kernel_table import BUILTIN_KERNELS, CUSTOM_KERNELS
from litegauge.micro.resolver import resolver_method
from litegauge.model.graph import Operator


def test_resolver_methods_are_spelt_as_upstream_spells_them():
    methods = {resolver_method(op) for op in ops_with_kernels()}
    assert len(methods) == len(BUILTIN_KERNELS) + len(CUSTOM_KERNELS)
    odd = """AddL2Pool2D AddL2Normalization AddGatherNd AddSelectV2 AddSvdf AddBatchMatMul AddCumSum
    AddPadV2 AddUnidirectionalSequenceLSTM AddCircularBuffer AddDecode AddDetectionPostprocess
    AddPCAN AddFilterBankLog AddDepthwiseConv2D AddAddN AddSplitV"""
    assert set(odd.split()) <= methods


def test_an_op_without_a_kernel_has_no_method_unless_it_is_for_the_npu():
    assert resolver_method(Operator("TILE", (), ())) is None
    assert resolver_method(Operator("ADD", (), (), custom=True)) is None
    assert resolver_method(Operator("ethos-u", (), (), custom=True)) == "AddEthosU"


@needs_compilers
@needs_headers
def test_each_method_registers_its_op_in_the_real_resolver():
    source = '#include "tensorflow/lite/micro/micro_mutable_op_resolver.h"\n'
    command = ["c++", *real_headers(), "-x", "c++", "-E", "-P", "-"]
    header = subprocess.run(
        command, input=source, capture_output=True, text=True, check=True
    ).stdout
    method = r"TfLiteStatus (Add\w+)\((?:(?!TfLiteStatus ).)*?"
    registered = r'(?:AddBuiltin\(\s*BuiltinOperator_|AddCustom\(\s*")(\w+)'
    real = dict(re.findall(method + registered, header, re.DOTALL))
    assert real == {resolver_method(op): op.name for op in ops_with_kernels()}
