"""Holds a frame's payload, and gives it to the core as words once its CRC has been checked."""

from typing import Any

from amaranth import C, Cat, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from hopfield_fpga.core.config import WORD_BITS
from hopfield_fpga.hw.link.rice import RiceExpander
from hopfield_fpga.link.frames import Buffers, Code
from hopfield_fpga.link.sparse import RUN


class Feeder(wiring.Component):
    """`start` plays the first `length` bytes. Until `busy` falls, the buffer ignores `store`."""

    def __init__(self, buffers: Buffers) -> None:
        self.buffers = buffers
        super().__init__(
            {
                "position": In(range(buffers.size)),
                "byte": In(8),
                "store": In(1),
                "start": In(1),
                "length": In(range(buffers.size)),
                "sparse": In(1),
                "busy": Out(1),
                "command": Out(stream.Signature(WORD_BITS)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.buffer = buffer = Memory(shape=8, depth=self.buffers.size, init=[])
        write = buffer.write_port()
        m.d.comb += [
            write.addr.eq(self.position),
            write.data.eq(self.byte),
            write.en.eq(self.store & ~self.busy),
        ]
        # With no code to expand, the RAM gives whole words, which saves a register of that width.
        lane_bits = 2 if self.buffers.code == Code.NONE else 0
        end, pointer = (Signal(len(self.length) - lane_bits, reset_less=True) for _ in range(2))
        reads = [buffer.read_port() for _ in range(2**lane_bits)]
        m.d.comb += [read.addr.eq(Cat(C(n, lane_bits), pointer)) for n, read in enumerate(reads)]

        with m.If(~self.busy):
            m.d.sync += [pointer.eq(0), end.eq(self.length[lane_bits:]), self.busy.eq(self.start)]
        if self.buffers.code != Code.NONE:
            expand = self._expand if self.buffers.code == Code.BYTES else self._expand_rice
            expand(m, reads[0].data, pointer, end)
            return m
        m.d.comb += self.command.payload.eq(Cat(read.data for read in reads))
        with m.If(self.busy & ~self.command.valid):
            m.d.sync += [self.busy.eq(pointer != end), self.command.valid.eq(pointer != end)]
        with m.If(self.command.valid & self.command.ready):
            m.d.sync += [self.command.valid.eq(0), pointer.eq(pointer + 1)]
        return m

    def _expand_rice(self, m: Module, fetched: Any, pointer: Any, end: Any) -> None:
        m.submodules.expander = expander = RiceExpander()
        wiring.connect(m, expander.words, wiring.flipped(self.command))
        octets, at_end, settled = expander.octets, Signal(reset_less=True), Signal(2)
        m.d.sync += [octets.payload.eq(fetched), at_end.eq(pointer == end)]
        m.d.sync += settled.eq(Cat(self.busy, settled[0] & self.busy))
        m.d.comb += octets.valid.eq(settled[-1] & ~at_end)
        with m.If(~self.busy):
            m.d.sync += expander.coded.eq(self.sparse)
        with m.If(settled[-1] & octets.ready):
            m.d.sync += [pointer.eq(pointer + 1), settled.eq(0), self.busy.eq(~at_end)]

    def _expand(self, m: Module, fetched: Any, pointer: Any, end: Any) -> None:
        """Shifts a pair of bits into the word each cycle. A plain byte is four pairs."""
        word, valid = Signal(WORD_BITS, reset_less=True), self.command.valid
        pairs = Signal(range(WORD_BITS // 2))
        byte = Signal(8, reset_less=True)  # block RAM is too slow to feed logic
        done = Signal(range(RUN), reset_less=True)  # pairs of this byte
        at_end, sparse, final = (Signal(reset_less=True) for _ in range(3))
        m.d.comb += self.command.payload.eq(word)
        m.d.sync += at_end.eq(pointer == end)
        with m.If(~self.busy):
            m.d.sync += sparse.eq(self.sparse)
        with m.If(self.command.ready):
            m.d.sync += valid.eq(0)

        with m.FSM():
            with m.State("idle"), m.If(self.busy):
                m.next = "fetch"
            with m.State("fetch"), m.If(~valid):
                m.d.sync += [byte.eq(fetched), pointer.eq(pointer + 1), self.busy.eq(~at_end)]
                m.d.sync += done.eq(0)
                with m.If(at_end):
                    m.next = "idle"
                with m.Else():
                    m.next = "measure"
            with m.State("measure"):
                m.d.sync += [final.eq(sparse & (byte[2:] == 0)), done.eq(done + 1)]
                m.next = "expand"
            with m.State("expand"), m.If(~valid):
                plain = Cat(byte[6:], byte[:6]).word_select(done[:2], 2)  # `done` is one ahead
                m.d.sync += [
                    word.eq(Cat(word[2:], Mux(sparse, Mux(final, byte[:2], 0), plain))),
                    pairs.eq(pairs + 1),
                    valid.eq(pairs.all()),
                    done.eq(done + 1),
                    final.eq(Mux(sparse, done == byte[2:], done[:2].all())),
                ]
                with m.If(final):
                    m.next = "fetch"
