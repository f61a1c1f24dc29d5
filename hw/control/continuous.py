"""The continuous network's controller: Euler steps, with outputs that move a level a step."""

from amaranth import Cat, Module, Mux, Signal
from amaranth.build import Platform
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga.core.config import CoreConfig, index_bits
from hopfield_fpga.hw.control.ports import CONTROL, SWEEP
from hopfield_fpga.hw.datapath.operation import Operation, offer
from hopfield_fpga.hw.datapath.ports import integration_signature
from hopfield_fpga.hw.host.ports import decoded_signature, settings_signature
from hopfield_fpga.hw.lib.logic import Table, named
from hopfield_fpga.protocol import Opcode, Update


class Continuous(wiring.Component):
    """A step integrates replica 0's neurons, lists those whose output moves, and adds their rows.

    A fresh run first takes `levels` steps with frozen potentials, in which the outputs leave zero.

    Members:
        decoded, settings, control: from the decoder and the sequencer.
        sweep: to the sweep counter, for which a step is a sweep.
        invalidated: the sums have become stale, so the next run is a fresh one.
        op: the operation that it offers.
        integration: to and from the potentials.

    Latency: a step's moves wait until its last neuron has reached stage `integrated`.
    Throughput: a neuron or a move in each slot.
    """

    def __init__(self, config: CoreConfig) -> None:
        self._config = config
        settings = ("mode", "update", "last_neuron", "hot_sweeps")
        super().__init__(
            {
                "decoded": In(decoded_signature(config)),
                "settings": In(settings_signature(config, *settings)),
                "control": In(CONTROL),
                "sweep": Out(SWEEP),
                "invalidated": In(1),
                "op": Out(Operation(config)),
                "integration": In(integration_signature(config)),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m, config, settings = Module(), self._config, self.settings
        potentials, sweep, slot = self.integration, self.sweep, self.control.slot
        start = named(m, self.control.go & settings.update.one_of(Update.CONTINUOUS), "start")
        cursor = Signal(range(config.neurons + 1))  # a neuron, and later a place in the list
        listed = Signal(range(config.neurons + 1))
        frozen_steps = Signal(range(config.levels + 1))
        resumable = Signal()  # the sums are those that the last continuous run left
        first_step = Signal()
        narrowing = Signal()  # this step is hot
        integrated = Signal()  # the step's last neuron has come back
        moving = Signal()  # a potential or an output has moved in this step
        m.d.comb += potentials.frozen.eq(frozen_steps != 0)
        m.d.comb += potentials.from_zero.eq(frozen_steps == config.levels)

        moves = Table(m, "moves", index_bits(config.neurons) + 1, config.neurons)
        moves.write(listed, Cat(potentials.neuron, potentials.rises), potentials.moves)
        move = moves.prefer_block_ram(platform).read(cursor, slot)
        m.d.sync += listed.eq(listed + potentials.moves)
        m.d.sync += moving.eq(moving | potentials.moves | potentials.drifts)
        with m.If(potentials.last):
            m.d.sync += integrated.eq(1)

        last_neuron = named(m, cursor == settings.last_neuron, "last_neuron")
        with m.FSM() as fsm:
            with m.State("idle"), m.If(start):
                resuming = settings.mode.resume & resumable
                m.d.sync += [frozen_steps.eq(~resuming * config.levels), first_step.eq(1)]
                m.d.sync += narrowing.eq(settings.hot_sweeps.any())
                m.next = "begin"
            with m.State("begin"), m.If(slot):
                m.d.sync += [signal.eq(0) for signal in (cursor, listed, integrated, moving)]
                m.next = "integrate"
            with m.State("integrate"), m.If(slot):
                m.d.sync += cursor.eq(cursor + 1)
                with m.If(last_neuron):
                    m.next = "wait"
            with m.State("wait"), m.If(slot & integrated):
                m.d.sync += cursor.eq(0)
                m.next = "next"
                with m.If(listed != 0):
                    m.next = "fetch"
            with m.State("fetch"), m.If(slot):
                m.d.sync += cursor.eq(1)
                m.next = "apply"
            with m.State("apply"), m.If(slot):
                m.d.sync += cursor.eq(cursor + 1)
                with m.If(cursor == listed):
                    m.next = "next"
            with m.State("next"), m.If(slot):
                m.next = "begin"
                with m.If(potentials.frozen):
                    m.d.sync += frozen_steps.eq(frozen_steps - 1)
                with m.Else():
                    m.d.comb += [sweep.ends.eq(1), potentials.narrow.eq(narrowing)]
                    m.d.sync += [first_step.eq(0), narrowing.eq(sweep.next_hot)]
                    with m.If(sweep.stable | sweep.at_limit):
                        m.next = "idle"
        m.d.comb += self.control.busy.eq(~fsm.ongoing("idle"))
        m.d.comb += sweep.stable.eq(self.control.busy & ~moving & ~narrowing)

        with m.If(self.invalidated | self.decoded.starts.one_of(Opcode.POTENTIALS)):
            m.d.sync += resumable.eq(0)
        with m.If(self.control.go):
            m.d.sync += resumable.eq(start)

        integrating, applying = fsm.ongoing("integrate"), fsm.ongoing("apply")
        opens = named(m, integrating & (cursor == 0), "opens")
        neuron = named(m, Mux(integrating, cursor, move[:-1]), "neuron")
        offer(
            m,
            self.op,
            named(m, slot & (integrating | applying), "offering"),
            neuron=neuron,
            row=neuron,
            add=applying,
            flip=applying,
            up=move[-1],
            half=1,
            clear=opens & potentials.from_zero,
            cue=potentials.frozen,
            integrate=integrating,
            first=opens & ~potentials.frozen,
            start=opens & ~potentials.frozen & first_step,
            last=last_neuron,
        )
        return m
