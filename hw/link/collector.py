"""Keeps the core's replies until the host has acknowledged them."""

from typing import Any

from amaranth import Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from hopfield_fpga.config import WORD_BITS
from hopfield_fpga.link.frames import Buffers


class Collector(wiring.Component):
    """The first word after a reset is `greeting`. `byte` follows `position` by two cycles."""

    def __init__(self, buffers: Buffers, greeting: int) -> None:
        self.buffers = buffers
        self.greeting = greeting
        offset = range(buffers.reply_bytes)
        super().__init__(
            {
                "reply": In(stream.Signature(WORD_BITS)),
                "clear": In(1),
                "length": Out(offset),
                "full": Out(1),
                "busy": Out(1, init=1),
                "position": In(offset),
                "byte": Out(8),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.buffer = buffer = Memory(shape=8, depth=self.buffers.reply_bytes, init=[])
        write, read = buffer.write_port(), buffer.read_port()
        word = Signal(WORD_BITS, init=self.greeting)
        byte = Signal(8, reset_less=True)
        m.d.comb += [
            self.reply.ready.eq(~self.busy),
            write.addr.eq(self.length),
            write.data.eq(word),
            write.en.eq(self.busy),  # a full buffer has a spare byte at `length`
            read.addr.eq(self.position),
            self.byte.eq(byte),
        ]
        m.d.sync += byte.eq(read.data)

        with m.If(~self.busy):
            m.d.sync += [word.eq(self.reply.payload), self.busy.eq(self.reply.valid)]
        with m.Elif(~self.full):
            m.d.sync += [word[:-8].eq(word[8:]), self.length.eq(self.length + 1)]
            m.d.sync += self.full.eq(self.length == self.buffers.reply_payload - 1)
            m.d.sync += self.busy.eq(~self.length[:2].all())
        with m.If(self.clear):
            m.d.sync += [self.length.eq(0), self.full.eq(0)]
        return m
