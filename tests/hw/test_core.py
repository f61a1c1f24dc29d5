import inspect
import re
from pathlib import Path

import pytest
from amaranth import Fragment
from amaranth.lib import wiring

from hopfield_fpga import CoreConfig
from hopfield_fpga.hw.core import Core, CoreBlocks
from hopfield_fpga.hw.lib.verilog import core_verilog

# No core has both learning and the annealer.
LEARNER = CoreConfig(8, window=4, learning=True, continuous=True, weight_load="triangle")
ANNEALER = CoreConfig(8, window=4, replicas=2, annealer=True, two_flips=True)
both_cores = pytest.mark.parametrize("config", [LEARNER, ANNEALER], ids=["learner", "annealer"])


def blocks_of(config):
    blocks = {name: block for name, block in vars(CoreBlocks(config, None)).items() if block}
    for block in blocks.values():
        Fragment.get(block, None)
    return blocks


def test_each_block_is_a_documented_component_in_the_file_of_its_name():
    cores = blocks_of(LEARNER), blocks_of(ANNEALER)
    for name, block in (cores[0] | cores[1]).items():
        assert isinstance(block, wiring.Component)
        assert Path(inspect.getfile(type(block))).stem == name
        members = re.findall(r"^ {8}(\w+(?:, \w+)*):", block.__doc__, re.MULTILINE)
        versions = (core[name].signature.members for core in cores if name in core)
        assert set(", ".join(members).split(", ")) == set().union(*versions), name
        assert "Latency" in block.__doc__ and "throughput" in block.__doc__.lower()


@both_cores
def test_the_core_only_connects(config):
    fragment = Fragment.get(Core(config), None)
    assert list(fragment.statements) == ["comb"]
    text = core_verilog(config, "top")
    top = text[: text.index("endmodule")]
    assert not re.search(r"assign .* = .*[&^~?+]|always", top)
    assert top.count(" | ") <= 2 * config.annealer  # where two controllers share the noise


@both_cores
def test_the_verilog_has_a_module_for_each_block_and_no_nameless_wire(config):
    text, blocks = core_verilog(config, "top"), blocks_of(config)
    assert set(re.findall(r"^module top__((?:(?!__)\w)+)\(", text, re.MULTILINE)) == set(blocks)
    assert [name for name in re.findall(r"\\\S*\$\S*", text) if "dump_module" not in name] == []
