"""The serial link: acts once on each intact frame, and repeats its answer on request."""

from fractions import Fraction
from typing import Any

from amaranth import C, Cat, Module, Mux, ResetInserter, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga.core.config import WORD_BITS
from hopfield_fpga.hw.link.collector import Collector
from hopfield_fpga.hw.link.feeder import Feeder
from hopfield_fpga.hw.link.framer import Framer
from hopfield_fpga.link.frames import SEQUENCE_BITS, Buffers, Flag


class Link(wiring.Component):
    """`restart` asks for a reset of the core, and `resetting` must be high while that lasts."""

    def __init__(self, buffers: Buffers, clocks_per_bit: Fraction, clock_hz: int) -> None:
        self.buffers = buffers
        self.clocks_per_bit = clocks_per_bit
        self.clock_hz = clock_hz
        super().__init__(
            {
                "rx": In(1, init=1),
                "tx": Out(1, init=1),
                "command": Out(stream.Signature(WORD_BITS)),
                "reply": In(stream.Signature(WORD_BITS)),
                "core_busy": In(1),
                "restart": Out(1),
                "resetting": In(1),
                "connected": Out(1),
                "idle": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.framer = framer = Framer(self.clocks_per_bit, self.buffers.size)
        feeder, collector = Feeder(self.buffers), Collector(self.buffers, self.clock_hz)
        m.submodules.feeder = ResetInserter(self.resetting)(feeder)
        m.submodules.collector = collector
        wiring.connect(m, feeder.command, wiring.flipped(self.command))
        wiring.connect(m, wiring.flipped(self.reply), collector.reply)

        def flagged(flag: Flag) -> Any:
            return framer.control[flag.bit_length() - 1]

        sequence = Signal(SEQUENCE_BITS)
        was_reset, last = Signal(), Signal()  # of the frame in hand
        owed, full, carrying = Signal(), Signal(), Signal()  # its answer
        answer = {Flag.RESET: was_reset, Flag.FULL: full, Flag.BUSY: owed}
        flags = [answer.get(Flag(1 << bit), 0) for bit in range(SEQUENCE_BITS, 8)]
        m.d.comb += [
            framer.rx.eq(self.rx),
            self.tx.eq(framer.tx),
            framer.send_control.eq(Cat(sequence, *flags)),
            framer.send_length.eq(Cat(C(0, 2), Mux(carrying, collector.words, 0) | was_reset)),
            collector.greet.eq(was_reset),
            collector.position.eq(framer.position),
            feeder.position.eq(framer.position),
            feeder.byte.eq(framer.byte),
            feeder.store.eq(framer.store),
            feeder.length.eq(framer.length),
            feeder.sparse.eq(flagged(Flag.SPARSE)),
        ]

        # At a high clock, block RAM is too slow to feed logic.
        m.d["sync" if self.clock_hz > 50e6 else "comb"] += framer.send_byte.eq(collector.byte)

        new = Signal()
        m.d.sync += new.eq(flagged(Flag.RESET) | (framer.control[:SEQUENCE_BITS] != sequence))
        # Until a reset arrives the board is silent, so a host notices that it has lost power.
        heard = framer.intact & ~self.resetting & (self.connected | flagged(Flag.RESET))
        accept = heard & new
        m.d.comb += feeder.start.eq(accept & ~full)
        m.d.comb += collector.clear.eq(accept & carrying | self.resetting)
        m.d.sync += self.restart.eq(accept & flagged(Flag.RESET))

        # Work passes from feeder to core to collector, so one quiet cycle proves nothing.
        core_working, quiet = Signal(), Signal(3)
        m.d.sync += core_working.eq(self.core_busy & ~self.command.ready)
        working = feeder.busy | self.resetting | (last & (core_working | self.reply.valid))
        m.d.sync += quiet.eq(Mux(working | ~owed, 0, Cat(1, quiet)))
        filled = collector.full & ~was_reset

        m.d.comb += self.idle.eq(~(owed | framer.send | framer.sending | working | core_working))

        with m.If(framer.sending):
            m.d.sync += framer.send.eq(0)
        with m.If(accept):
            m.d.sync += [sequence.eq(framer.control), was_reset.eq(flagged(Flag.RESET))]
            m.d.sync += [owed.eq(1), full.eq(0), carrying.eq(0), self.connected.eq(1), quiet.eq(0)]
            m.d.sync += last.eq(flagged(Flag.LAST))
        with m.Elif(heard):
            m.d.sync += framer.send.eq(1)
        with m.Elif(owed & ~framer.sending & (filled | quiet[-1])):
            m.d.sync += [owed.eq(0), full.eq(filled), carrying.eq(filled | last), framer.send.eq(1)]
        return m
