"""Keeps the core's replies until the host has acknowledged them."""

from amaranth import C, Cat, Module, Mux
from amaranth.build import Platform
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from hopfield_fpga.hw.link.signatures import WORD_STREAM, payload_read
from hopfield_fpga.link.frames import Buffers


class Collector(wiring.Component):
    """A buffer that takes words from the core, and gives bytes to the framer.

    Members:
        reply: the core's words, which wait while the buffer is `full`.
        words: how many the buffer holds. `clear` empties it.
        read: gives a byte of the buffer.
        greet: makes `read` give `greeting`, which lies in the buffer's spare last word.

    Latency: a byte follows its position by a cycle.
    Throughput: a word in, and a byte out, in every cycle.
    """

    def __init__(self, buffers: Buffers, greeting: int) -> None:
        self._buffers = buffers
        self._greeting = greeting
        super().__init__(
            {
                "reply": In(WORD_STREAM),
                "clear": In(1),
                "words": Out(range(buffers.size // 4)),
                "full": Out(1),
                "greet": In(1),
                "read": In(payload_read(buffers.size)),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        init = bytes(self._buffers.payload) + self._greeting.to_bytes(4, "little")
        m.submodules.buffer = buffer = Memory(shape=8, depth=self._buffers.size, init=init)
        for lane in range(4):  # synthesis makes one wide port of these
            write = buffer.write_port()
            m.d.comb += [
                write.addr.eq(Cat(C(lane, 2), self.words)),
                write.data.eq(self.reply.payload.word_select(lane, 8)),
                write.en.eq(~self.full),
            ]
        read, position = buffer.read_port(), self.read.position
        m.d.comb += [
            read.addr.eq(Cat(position[:2], Mux(self.greet, -1, position[2:]))),
            self.read.byte.eq(read.data),
            self.reply.ready.eq(~self.full),
        ]
        with m.If(self.clear):
            m.d.sync += [self.words.eq(0), self.full.eq(0)]
        with m.Elif(self.reply.valid & ~self.full):
            m.d.sync += [self.words.eq(self.words + 1), self.full.eq(self.words[1:].all())]
        return m
