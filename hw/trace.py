"""Records replica 0's energy: at the start and after each flip, or as each sweep begins."""

from typing import Any

from amaranth import Cat, Elaboratable, Module, Mux, Signal, signed

from hopfield_fpga.core.config import CoreConfig
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.decoder import Decoder
from hopfield_fpga.hw.lib.logic import Table, register
from hopfield_fpga.hw.pipeline import Pipeline
from hopfield_fpga.protocol import Opcode, Register


class Trace(Elaboratable):
    """Skips TRACE_SKIP events after each entry, and stops when it is full."""

    def __init__(
        self, config: CoreConfig, pipeline: Pipeline, decoder: Decoder, energy: Any, index: Any
    ) -> None:
        self._config, self._pipeline, self._decoder = config, pipeline, decoder
        self._energy, self._index = energy, index  # of the entry to show, two cycles later
        self.length = Signal(range(config.trace_depth + 1))
        self.neuron = Signal(range(config.neurons))
        self.energy = Signal(signed(config.energy_bits))

    def elaborate(self, platform: Any) -> Module:
        m, config, decoder = Module(), self._config, self._decoder
        stage = Timing(config).energy
        op = self._pipeline[stage - 1]
        event = Mux(decoder.mode.trace_sweeps, op.first, op.start | op.flip & ~op.cue)
        due = Signal()
        m.d.sync += due.eq(event & (op.replica == 0))

        skip = decoder.registers[Register.TRACE_SKIP]
        waiting, recording = Signal.like(skip, name="waiting"), Signal()
        m.d.comb += recording.eq(due & (waiting == 0) & (self.length != config.trace_depth))
        with m.If(decoder.starts(Opcode.RUN)):
            m.d.sync += [self.length.eq(0), waiting.eq(0)]
        with m.Elif(recording):
            m.d.sync += [self.length.eq(self.length + 1), waiting.eq(skip)]
        with m.Elif(due):
            m.d.sync += waiting.eq(waiting - 1)

        entry = Cat(self.neuron, self.energy)
        table = Table(m, "entries", len(entry), config.trace_depth)
        table.write(self.length, Cat(self._pipeline[stage].neuron, self._energy), recording)
        m.d.comb += entry.eq(register(m, table.read(self._index), "entry", config.deep))
        return m
