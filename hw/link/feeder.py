"""Holds a frame's payload, and gives it to the core as words once its CRC has been checked."""

from amaranth import C, Cat, Module, Mux, Signal, Value
from amaranth.build import Platform
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from hopfield_fpga.hw.link.rice import RiceExpander
from hopfield_fpga.hw.link.signatures import WORD_STREAM, payload_write
from hopfield_fpga.hw.link.sparse import ByteExpander
from hopfield_fpga.link.frames import Buffers, Code


class Feeder(wiring.Component):
    """A buffer that takes bytes from the framer, and gives words to the core.

    Members:
        write: stores a byte, unless the feeder is `busy`.
        start: plays the first `length` bytes, which are in the sparse code if `sparse` is high.
        busy: high from the cycle after `start` until the core has taken the last whole word.
        command: the words.

    Latency: with no code, the first word is offered two cycles after `start`.
    Throughput: with no code, a word in two cycles. Otherwise, that of the code's expander.
    """

    def __init__(self, buffers: Buffers) -> None:
        self._buffers = buffers
        super().__init__(
            {
                "write": In(payload_write(buffers.size)),
                "start": In(1),
                "length": In(range(buffers.size)),
                "sparse": In(1),
                "busy": Out(1),
                "command": Out(WORD_STREAM),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        m.submodules.buffer = buffer = Memory(shape=8, depth=self._buffers.size, init=[])
        write = buffer.write_port()
        m.d.comb += [
            write.addr.eq(self.write.position),
            write.data.eq(self.write.byte),
            write.en.eq(self.write.store & ~self.busy),
        ]
        # With no code to expand, the RAM gives whole words, which saves a register of that width.
        plain = self._buffers.code == Code.NONE
        lane_bits = 2 if plain else 0
        pointer = Signal(len(self.length) - lane_bits, reset_less=True)
        end = Signal.like(pointer)
        reads = [buffer.read_port() for _ in range(2**lane_bits)]
        m.d.comb += [read.addr.eq(Cat(C(n, lane_bits), pointer)) for n, read in enumerate(reads)]

        with m.If(~self.busy):
            m.d.sync += [pointer.eq(0), end.eq(self.length[lane_bits:]), self.busy.eq(self.start)]
        play = self._play_words if plain else self._play_bytes
        play(m, Cat(read.data for read in reads), pointer, end)
        return m

    def _play_words(self, m: Module, fetched: Value, pointer: Signal, end: Signal) -> None:
        m.d.comb += self.command.payload.eq(fetched)
        with m.If(self.busy & ~self.command.valid):
            m.d.sync += [self.busy.eq(pointer != end), self.command.valid.eq(pointer != end)]
        with m.If(self.command.valid & self.command.ready):
            m.d.sync += [self.command.valid.eq(0), pointer.eq(pointer + 1)]

    def _play_bytes(self, m: Module, fetched: Value, pointer: Signal, end: Signal) -> None:
        rice = self._buffers.code == Code.RICE
        m.submodules.expander = expander = RiceExpander() if rice else ByteExpander()
        wiring.connect(m, expander.words, wiring.flipped(self.command))
        with m.If(~self.busy):
            m.d.sync += expander.coded.eq(self.sparse)

        # Block RAM is too slow to feed logic. The byte expander begins with a register of its own.
        octets, at_end = expander.octets, Signal(reset_less=True)
        m.d["sync" if rice else "comb"] += octets.payload.eq(fetched)
        settled = Signal(2 if rice else 1)  # fills with ones while the byte is on its way
        m.d.sync += [at_end.eq(pointer == end), settled.eq(Mux(self.busy, Cat(1, settled), 0))]
        m.d.comb += octets.valid.eq(settled[-1] & ~at_end)
        with m.If(settled[-1] & octets.ready):
            m.d.sync += [pointer.eq(pointer + 1), settled.eq(0), self.busy.eq(~at_end)]
