"""The continuous network's controller: Euler steps, with outputs that move a level a step."""

from typing import Any

from amaranth import Cat, Elaboratable, Module, Mux, Signal

from hopfield_fpga.core.config import CoreConfig, index_bits
from hopfield_fpga.hw.decoder import Decoder
from hopfield_fpga.hw.lib.logic import Table, named
from hopfield_fpga.hw.pipeline import Pipeline
from hopfield_fpga.hw.potentials import Potentials
from hopfield_fpga.hw.sequencer import Sequencer
from hopfield_fpga.hw.sweeps import Sweeps
from hopfield_fpga.protocol import Opcode, Register


class Integrator(Elaboratable):
    """A step looks at replica 0's neurons, lists those whose output moves, and adds their rows.

    A fresh run first takes `levels` steps with frozen potentials, in which the outputs leave zero.
    """

    def __init__(
        self,
        config: CoreConfig,
        pipeline: Pipeline,
        decoder: Decoder,
        sequencer: Sequencer,
        potentials: Potentials,
        sweeps: Sweeps,
    ) -> None:
        self._config, self._decoder, self._sequencer = config, decoder, sequencer
        self._potentials, self._sweeps = potentials, sweeps
        self._offer = pipeline.offer(
            "flow",
            *("neuron", "row", "add", "flip", "up", "half", "clear"),
            *("cue", "flow", "start", "first", "last"),
        )
        self.start = Signal()  # in, on a tick
        self.busy = Signal()
        self.ends = Signal()  # a step
        self.stable = Signal()

    def elaborate(self, platform: Any) -> Module:
        m, config, decoder, tick = Module(), self._config, self._decoder, self._sequencer.tick
        potentials, sweeps = self._potentials, self._sweeps
        cursor, listed = Signal(range(config.neurons + 1)), Signal(range(config.neurons + 1))
        frozen_steps = Signal(range(config.levels + 1))
        continuing, opening, ramping, integrated, moving = (
            Signal(name=name)
            for name in ("continuing", "opening", "ramping", "integrated", "moving")
        )
        frozen = named(m, frozen_steps != 0, "frozen")
        m.d.comb += potentials.frozen.eq(frozen)
        m.d.comb += potentials.from_zero.eq(frozen_steps == config.levels)

        moves = Table(m, "moves", index_bits(config.neurons) + 1, config.neurons)
        moves.write(listed, Cat(potentials.neuron, potentials.rises), potentials.moves)
        move = moves.prefer_block_ram(platform).read(cursor, tick)
        m.d.sync += listed.eq(listed + potentials.moves)
        m.d.sync += moving.eq(moving | potentials.moves | potentials.drifts)
        with m.If(potentials.last):
            m.d.sync += integrated.eq(1)

        last_neuron = named(m, cursor == decoder.last_neuron, "last_neuron")
        with m.FSM() as fsm:
            with m.State("idle"), m.If(self.start):
                resuming = decoder.mode.resume & continuing
                m.d.sync += [frozen_steps.eq(~resuming * config.levels), opening.eq(1)]
                m.d.sync += ramping.eq(decoder.registers[Register.HOT_SWEEPS].any())
                m.next = "begin"
            with m.State("begin"), m.If(tick):
                m.d.sync += [signal.eq(0) for signal in (cursor, listed, integrated, moving)]
                m.next = "look"
            with m.State("look"), m.If(tick):
                m.d.sync += cursor.eq(cursor + 1)
                with m.If(last_neuron):
                    m.next = "wait"
            with m.State("wait"), m.If(tick & integrated):
                m.d.sync += cursor.eq(0)
                m.next = "next"
                with m.If(listed != 0):
                    m.next = "fetch"
            with m.State("fetch"), m.If(tick):
                m.d.sync += cursor.eq(1)
                m.next = "apply"
            with m.State("apply"), m.If(tick):
                m.d.sync += cursor.eq(cursor + 1)
                with m.If(cursor == listed):
                    m.next = "next"
            with m.State("next"), m.If(tick):
                m.next = "begin"
                with m.If(frozen):
                    m.d.sync += frozen_steps.eq(frozen_steps - 1)
                with m.Else():
                    m.d.comb += [self.ends.eq(1), potentials.narrow.eq(ramping)]
                    m.d.sync += [opening.eq(0), ramping.eq(sweeps.next_hot)]
                    with m.If(self.stable | sweeps.at_limit):
                        m.next = "idle"
        m.d.comb += self.busy.eq(~fsm.ongoing("idle"))
        m.d.comb += self.stable.eq(self.busy & ~moving & ~ramping)

        with m.If(self._sequencer.unbuilding | decoder.starts(Opcode.POTENTIALS)):
            m.d.sync += continuing.eq(0)
        with m.If(self._sequencer.go):
            m.d.sync += continuing.eq(self.start)

        looking, applying = fsm.ongoing("look"), fsm.ongoing("apply")
        opens = named(m, looking & (cursor == 0), "opens")
        neuron = named(m, Mux(looking, cursor, move[:-1]), "neuron")
        self._offer.drive(
            m,
            named(m, tick & (looking | applying), "offering"),
            neuron=neuron,
            row=neuron,
            add=applying,
            flip=applying,
            up=move[-1],
            half=1,
            clear=opens & potentials.from_zero,
            cue=frozen,
            flow=looking,
            first=opens & ~frozen,
            start=opens & ~frozen & opening,
            last=last_neuron,
        )
        return m
