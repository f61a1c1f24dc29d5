"""One RUN command: load the cues, hand over to a controller, drain the pipeline."""

from typing import Any

from amaranth import Const, Elaboratable, Module, Mux, Signal

from hopfield_fpga.core.config import CoreConfig
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.decoder import Decoder
from hopfield_fpga.hw.lib.logic import named
from hopfield_fpga.protocol import INVALIDATING, LEARNING, VECTORS, Opcode, Register, Update


class Sequencer(Elaboratable):
    """Controllers act on `tick`, which leaves each operation time for all its beats."""

    def __init__(self, config: CoreConfig, decoder: Decoder) -> None:
        self._config, self._decoder, self._timing = config, decoder, Timing(config)
        self._paced = config.noise and self._timing.noise_refill > 1
        self.tick = Signal() if config.folded or self._paced else Const(1)
        self.load = Signal()  # starts the cue load
        self.go = Signal()  # starts the controller that the mode names
        self.controller_busy = Signal()  # in
        self.running = Signal()
        self.loaded = Signal()  # this run began with a load
        self.built = Signal(range(config.replicas + 1))  # replicas with valid accumulators
        self.unbuilding = Signal()
        self.cycles = Signal(self._timing.cycle_bits)

    def elaborate(self, platform: Any) -> Module:
        m, config, decoder = Module(), self._config, self._decoder
        starting, learning = decoder.starts(Opcode.RUN), decoder.runs(*LEARNING)
        flowing = decoder.runs(Update.CONTINUOUS)
        unbuilt = named(m, self.built <= decoder.replica, "unbuilt")
        free = named(m, self.tick & ~self.controller_busy, "free")
        draining = Signal(range(self._timing.settled))
        with m.FSM():
            with m.State("idle"), m.If(starting):
                m.d.sync += self.loaded.eq(~flowing & (~decoder.mode.resume | unbuilt | learning))
                m.d.sync += [self.running.eq(1), self.cycles.eq(0)]
                m.next = "begin"
            with m.State("begin"):
                m.d.comb += [self.load.eq(self.loaded), self.go.eq(~self.loaded)]
                m.next = "work"
                with m.If(self.loaded):
                    m.next = "load"
            with m.State("load"), m.If(free):
                m.d.comb += self.go.eq(1)
                m.next = "work"
            with m.State("work"), m.If(free):
                m.d.sync += draining.eq(self._timing.settled - 1)
                with m.If(learning | flowing):
                    m.d.sync += self.built.eq(0)
                with m.Elif(unbuilt):
                    m.d.sync += self.built.eq(decoder.replica + 1)
                m.next = "drain"
            with m.State("drain"):
                m.d.sync += draining.eq(draining - 1)
                with m.If(draining == 0):
                    m.d.sync += self.running.eq(0)
                    m.next = "idle"
        with m.If(self.running):
            m.d.sync += self.cycles.eq(self.cycles + 1)

        unbuilding = decoder.starts(*INVALIDATING)
        if config.inputs:
            gain = decoder.registers[Register.INPUT_GAIN]
            unbuilding |= decoder.starts(*VECTORS) & gain.any()
        m.d.comb += self.unbuilding.eq(unbuilding)
        with m.If(self.unbuilding):
            m.d.sync += self.built.eq(0)
        if config.folded or self._paced:
            self._pace(m)
        return m

    def _pace(self, m: Module) -> None:
        decoder, refill = self._decoder, self._timing.noise_refill
        gap = decoder.last_beat
        if self._paced:
            gap = Mux(decoder.mode.independent & (gap < refill), refill - 1, gap)
        waited = Signal(range(max(self._config.beats, refill)))
        due = named(m, ~self.running | (waited == gap), "due")
        m.d.sync += [self.tick.eq(due), waited.eq(Mux(due, 0, waited + 1))]
