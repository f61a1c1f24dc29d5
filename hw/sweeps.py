"""Counts each replica's sweeps, and says when and how its run ends."""

from typing import Any

from amaranth import Cat, Elaboratable, Module, Mux, Signal

from hopfield_fpga.core.config import CoreConfig
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.decoder import Decoder
from hopfield_fpga.hw.lib.logic import Table, register
from hopfield_fpga.hw.pipeline import Pipeline
from hopfield_fpga.protocol import Register


class Sweeps(Elaboratable):
    """Everything concerns the replica at stage `choice`."""

    def __init__(self, config: CoreConfig, pipeline: Pipeline, decoder: Decoder) -> None:
        self._config, self._pipeline, self._decoder = config, pipeline, decoder
        self.ends = Signal()  # in: a sweep ends
        self.stable = Signal()  # in: it was cold, and had no flip
        self.two_cycle = Signal()  # in: it undid the sweep before
        self.at_limit = Signal(reset_less=True)  # this sweep is the last allowed
        self.next_hot = Signal()
        self.count = Signal(config.sweep_bits)
        self.status = Signal(2)

    def elaborate(self, platform: Any) -> Module:
        m, config, registers = Module(), self._config, self._decoder.registers
        stage, deep = Timing(config).choice, int(config.deep)
        table = Table(m, "progress", config.sweep_bits + 2, config.replicas)
        entry = table.peek(self._pipeline[stage - 1 - 2 * deep].replica)
        m.d.comb += Cat(self.count, self.status).eq(register(m, entry, "entry", deep))
        done = register(m, (self.count + 1)[: config.sweep_bits], "done", deep)

        op = self._pipeline[stage]
        m.d.sync += self.at_limit.eq(done >= registers[Register.SWEEP_LIMIT])
        if Register.HOT_SWEEPS in registers:
            hot = registers[Register.HOT_SWEEPS]
            first, later = register(m, hot.any(), "first_hot"), register(m, done < hot, "hot")
            m.d.comb += self.next_hot.eq(Mux(op.start, first, later))
        count = Mux(op.start, 0, register(m, done, "done"))
        table.write(op.replica, Cat(count, self.stable, self.two_cycle), op.start | self.ends)
        return m
