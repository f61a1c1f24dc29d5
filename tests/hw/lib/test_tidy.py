import re

from amaranth import Module
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga.hw.lib.logic import named, pack, probe, register
from hopfield_fpga.hw.lib.verilog import to_verilog

PAIR = data.StructLayout({"wanted": 4, "spare": 4})


class Child(wiring.Component):
    pair: In(PAIR)
    total: Out(4)

    def elaborate(self, platform):
        m = Module()
        named(m, self.pair.spare * 3, "unread")
        probe(m, ~self.pair.wanted, "watched")
        m.d.comb += self.total.eq(register(m, (self.pair.wanted ^ 5) & 6, "masked"))
        return m


class Parent(wiring.Component):
    a: In(4)
    ignored: In(4)
    y: Out(4)

    def elaborate(self, platform):
        m = Module()
        m.submodules.child = child = Child()
        m.d.comb += child.pair.eq(pack(PAIR, wanted=(self.a + 1)[1:], spare=~self.ignored))
        m.d.comb += self.y.eq(child.total)
        return m


def test_unread_wires_and_ports_go_and_the_rest_are_named():
    text = to_verilog(Parent(), "top")
    ports = dict(re.findall(r"^module (\w+)\((.*?)\);", text, re.MULTILINE | re.DOTALL))
    assert set(re.findall(r"\w+", ports["top"])) == {"a", "ignored", "y", "clk", "rst"}
    assert set(re.findall(r"\w+", ports["top__child"])) == {"pair_wanted", "total", "clk"}
    assert set(re.findall(r"^    \.(\w+)\(", text, re.MULTILINE)) == {"pair_wanted", "total", "clk"}
    assert "total <= total_next;" in text and "assign watched = " in text
    assert "unread" not in text and "spare" not in text and "$" not in text
