"""Holds a frame's payload, and gives it to the core as words once its CRC has been checked."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from hopfield_fpga.config import WORD_BITS
from hopfield_fpga.link.frames import Buffers
from hopfield_fpga.link.sparse import RUN


class Feeder(wiring.Component):
    """`start` plays the first `length` bytes. Until `busy` falls, the buffer ignores `store`."""

    def __init__(self, buffers: Buffers) -> None:
        self.buffers = buffers
        offset = range(buffers.command_bytes)
        super().__init__(
            {
                "position": In(offset),
                "byte": In(8),
                "store": In(1),
                "start": In(1),
                "length": In(offset),
                "sparse": In(1),
                "busy": Out(1),
                "command": Out(stream.Signature(WORD_BITS)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.buffer = buffer = Memory(shape=8, depth=self.buffers.command_bytes, init=[])
        write, read = buffer.write_port(), buffer.read_port()
        end, pointer = (Signal.like(self.length, reset_less=True) for _ in range(2))
        at_end, sparse = Signal(reset_less=True), Signal(reset_less=True)
        m.d.comb += [
            write.addr.eq(self.position),
            write.data.eq(self.byte),
            write.en.eq(self.store & ~self.busy),
            read.addr.eq(pointer),
        ]
        m.d.sync += at_end.eq(pointer == end)

        unit = 2 if self.buffers.sparse else 8
        word = Signal(WORD_BITS, reset_less=True)
        units = Signal(range(WORD_BITS // unit))
        valid = self.command.valid
        m.d.comb += self.command.payload.eq(word)
        with m.If(self.command.ready):
            m.d.sync += valid.eq(0)

        def shift_in(bits: Any) -> None:
            m.d.sync += [word.eq(Cat(word[unit:], bits)), units.eq(units + 1)]
            m.d.sync += valid.eq(units.all())

        byte, held = Signal(8, reset_less=True), Signal(8, reset_less=True)
        left = Signal(range(RUN), reset_less=True)  # pairs that follow the present one
        final = Signal(reset_less=True)  # left == 0
        m.d.sync += byte.eq(read.data)  # block RAM is too slow to feed logic

        with m.FSM():
            with m.State("idle"):
                m.d.sync += [pointer.eq(0), end.eq(self.length), sparse.eq(self.sparse)]
                m.d.sync += self.busy.eq(self.start)
                with m.If(self.start):
                    m.next = "compare"
            with m.State("compare"):
                m.next = "branch"
            with m.State("branch"), m.If(~valid):
                with m.If(at_end):
                    m.next = "idle"
                with m.Else():
                    m.d.sync += pointer.eq(pointer + 1)
                    if self.buffers.sparse:
                        m.next = "load"
                    else:
                        shift_in(read.data)
                        m.next = "compare"
            if self.buffers.sparse:
                with m.State("load"):
                    m.d.sync += [held.eq(byte), left.eq(Mux(sparse, byte[2:], 3))]
                    m.d.sync += final.eq(sparse & (byte[2:] == 0))
                    m.next = "expand"
                with m.State("expand"), m.If(~valid):
                    shift_in(Mux(sparse & ~final, 0, held[:2]))
                    m.d.sync += [left.eq(left - 1), final.eq(left == 1)]
                    with m.If(~sparse):
                        m.d.sync += held[:6].eq(held[2:])
                    with m.If(final):
                        m.next = "branch"
        return m
