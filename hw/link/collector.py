"""Keeps the core's replies until the host has acknowledged them."""

from typing import Any

from amaranth import C, Cat, Module, Mux
from amaranth.lib import stream, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from hopfield_fpga.core.config import WORD_BITS
from hopfield_fpga.link.frames import Buffers


class Collector(wiring.Component):
    """Takes words and gives bytes, a cycle after their `position`.

    The buffer's spare last word holds `greeting`, which `greet` gives in place of the first.
    """

    def __init__(self, buffers: Buffers, greeting: int) -> None:
        self.buffers = buffers
        self.greeting = greeting
        super().__init__(
            {
                "reply": In(stream.Signature(WORD_BITS)),
                "clear": In(1),
                "words": Out(range(buffers.size // 4)),
                "full": Out(1),
                "greet": In(1),
                "position": In(range(buffers.size)),
                "byte": Out(8),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        init = bytes(self.buffers.payload) + self.greeting.to_bytes(4, "little")
        m.submodules.buffer = buffer = Memory(shape=8, depth=self.buffers.size, init=init)
        for lane in range(4):  # synthesis makes one wide port of these
            write = buffer.write_port()
            m.d.comb += [
                write.addr.eq(Cat(C(lane, 2), self.words)),
                write.data.eq(self.reply.payload.word_select(lane, 8)),
                write.en.eq(~self.full),
            ]
        read = buffer.read_port()
        m.d.comb += [
            read.addr.eq(Cat(self.position[:2], Mux(self.greet, -1, self.position[2:]))),
            self.byte.eq(read.data),
            self.reply.ready.eq(~self.full),
        ]
        with m.If(self.clear):
            m.d.sync += [self.words.eq(0), self.full.eq(0)]
        with m.Elif(self.reply.valid & ~self.full):
            m.d.sync += [self.words.eq(self.words + 1), self.full.eq(self.words[1:].all())]
        return m
