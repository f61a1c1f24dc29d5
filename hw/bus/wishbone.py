"""A Wishbone B4 classic slave, 32 bits wide."""

from amaranth import Module
from amaranth.lib.wiring import In, Out

from hopfield_fpga.core.config import WORD_BITS
from hopfield_fpga.hw.bus.bridge import BYTES, Access, Bridge
from hopfield_fpga.hw.bus.register_map import ADDRESS_BITS


class Wishbone(Bridge):
    """An access takes two cycles, unless it waits for the core. A refused one ends with ERR."""

    def __init__(self) -> None:
        members = {
            **{name: In(1) for name in ("cyc_i", "stb_i", "we_i")},
            "adr_i": In(ADDRESS_BITS),
            "sel_i": In(BYTES),
            "dat_i": In(WORD_BITS),
            "dat_o": Out(WORD_BITS),
            "ack_o": Out(1),
            "err_o": Out(1),
        }
        super().__init__("wb", members)

    def adapt(self, m: Module, access: Access) -> None:
        bus, answering = self.wb, access.valid & access.done
        m.d.comb += [
            access.valid.eq(bus.cyc_i & bus.stb_i),
            access.write.eq(bus.we_i),
            access.address.eq(bus.adr_i),
            access.strobes.eq(bus.sel_i),
            access.data.eq(bus.dat_i),
            bus.dat_o.eq(access.result),
            bus.ack_o.eq(answering & ~access.refused),
            bus.err_o.eq(answering & access.refused),
        ]
