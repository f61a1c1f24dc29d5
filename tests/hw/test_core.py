import inspect
import re
from pathlib import Path

from amaranth import Fragment
from amaranth.lib import wiring

from hopfield_fpga import CoreConfig
from hopfield_fpga.hw.core import Core, CoreBlocks
from hopfield_fpga.hw.lib.verilog import core_verilog

EVERY_BLOCK = CoreConfig(8, window=4, learning=True, continuous=True, weight_load="triangle")


def test_each_block_is_a_documented_component_in_the_file_of_its_name():
    for name, block in vars(CoreBlocks(EVERY_BLOCK, None)).items():
        Fragment.get(block, None)
        assert isinstance(block, wiring.Component)
        assert Path(inspect.getfile(type(block))).stem == name
        members = re.findall(r"^ {8}(\w+(?:, \w+)*):", block.__doc__, re.MULTILINE)
        assert sorted(", ".join(members).split(", ")) == sorted(block.signature.members), name
        assert "Latency" in block.__doc__ and "throughput" in block.__doc__.lower()


def test_the_core_only_connects():
    fragment = Fragment.get(Core(EVERY_BLOCK), None)
    assert list(fragment.statements) == ["comb"]
    text = core_verilog(EVERY_BLOCK, "top")
    top = text[: text.index("endmodule")]
    assert not re.search(r"assign .* = .*[&|^~?+]|always", top)


def test_the_verilog_has_a_module_for_each_block_and_no_nameless_wire():
    text = core_verilog(EVERY_BLOCK, "top")
    blocks = vars(CoreBlocks(EVERY_BLOCK, None))
    for block in blocks.values():
        Fragment.get(block, None)
    assert set(re.findall(r"^module top__((?:(?!__)\w)+)\(", text, re.MULTILINE)) == set(blocks)
    assert [name for name in re.findall(r"\\\S*\$\S*", text) if "dump_module" not in name] == []
