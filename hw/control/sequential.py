"""The controller for sequential updates, in index order or in random order."""

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.build import Platform
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga.core.config import CoreConfig
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.control.ports import CONTROL, SWEEP
from hopfield_fpga.hw.control.random_order import RandomOrder
from hopfield_fpga.hw.control.rounds import go_round
from hopfield_fpga.hw.datapath.operation import Operation, Stages, offer
from hopfield_fpga.hw.datapath.ports import RANDOM_BITS, verdict_signature
from hopfield_fpga.hw.host.ports import settings_signature
from hopfield_fpga.hw.lib.logic import Table, first_set, named, register
from hopfield_fpga.hw.lib.wires import connect_subset
from hopfield_fpga.protocol import Update


def plan_layout(config: CoreConfig) -> data.StructLayout:
    """A replica's next operation. `live` is low once the replica has finished."""
    flags = ("live", "flip", "up", "hot", "first", "changed")
    return data.StructLayout({"neuron": range(config.neurons)} | dict.fromkeys(flags, 1))


class Sequential(wiring.Component):
    """Each operation flips the first neuron that wanted to in the replica's last one, or moves on.

    A round gives every replica one slot. The first round only starts the replicas, while the
    noise pipeline fills.

    Members:
        settings, control, sweep: from the decoder, the sequencer and the sweep counter.
        op: the operation that it offers.
        at, verdict: its operations as they come back, and who wants to flip in their windows.
        random: the generator's state, for a random order.
        cool: a replica has ended a hot sweep.

    Latency: `Timing.loop` cycles from one operation of a replica to its next.
    Throughput: an operation a slot, if there are enough replicas to fill that loop.
    """

    def __init__(self, config: CoreConfig) -> None:
        self._config, self._timing = config, Timing(config)
        settings = ("update", "replica", "last_neuron", "last_window", "last_beat")
        super().__init__(
            {
                "settings": In(settings_signature(config, *settings)),
                "control": In(CONTROL),
                "sweep": Out(SWEEP),
                "op": Out(Operation(config)),
                "at": In(Stages(config, "order_read", "choosing", "choice", "planned")),
                "verdict": In(verdict_signature(config)),
                "random": In(RANDOM_BITS),
                "cool": Out(1),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        plans = Table(m, "plans", plan_layout(self._config), self._config.replicas)
        finished = self._plan(m, plans)
        self._issue(m, plans, finished)
        return m

    def _plan(self, m: Module, plans: Table) -> Value:
        """Turns a verdict into the replica's next operation. Returns a pulse as each finishes."""
        config, op, sweep, verdict = self._config, self.at.choice, self.sweep, self.verdict
        found, lane, up = first_set(m, verdict.wants, verdict.targets, self._timing.encoder)
        hit = named(m, found & ~op.start, "hit")
        wraps, onward = self._onward(m, hit)

        begins = named(m, wraps & ~hit, "begins")
        m.d.comb += sweep.ends.eq(op.sequential & begins & ~op.start)
        m.d.comb += sweep.stable.eq(op.sequential & ~op.hot & ~op.changed)
        finishing = named(m, sweep.ends & (sweep.stable | sweep.at_limit), "finishing")
        plan = Signal(plan_layout(config), reset_less=True)
        m.d.sync += [
            plan.live.eq(~finishing),
            plan.neuron.eq(Mux(hit, Cat(lane, op.window_index), onward)),
            plan.flip.eq(hit),
            plan.up.eq(up),
            plan.hot.eq(Mux(begins, sweep.next_hot, op.hot) if config.noise else 0),
            plan.first.eq(begins),
            plan.changed.eq(hit | op.changed & ~begins),
            self.cool.eq(sweep.ends & op.hot),
        ]
        plans.write(self.at.planned.replica, plan, self.at.planned.sequential)
        return register(m, finishing, "finished", reset=True)

    def _onward(self, m: Module, hit: Value) -> tuple[Value, Value]:
        """If no neuron flips: whether a new sweep begins, and the neuron to go on from."""
        op = self.at.choosing
        wraps = op.start | (op.window_index == self.settings.last_window)
        onward = Mux(wraps, 0, Cat(Const(0, len(op.lane)), op.window_index + 1))
        wraps, onward = register(m, wraps, "wraps"), register(m, onward, "onward")
        if not self._config.random_order:
            return wraps, onward
        m.submodules.random_order = order = RandomOrder(self._config)
        connect_subset(m, self.settings, order.settings)
        connect_subset(m, self.at, order.at)
        m.d.comb += [order.random.eq(self.random), order.step.eq(self.at.choice.sequential & ~hit)]
        random = self.settings.update.one_of(Update.RANDOM)
        return Mux(random, order.wraps, wraps), Mux(random, order.neuron, onward)

    def _issue(self, m: Module, plans: Table, finished: Value) -> None:
        """Offers each replica's planned operation in its turn."""
        config, rules = self._config, (Update.SEQUENTIAL, Update.RANDOM)
        turn = go_round(m, config, self.settings, self.control, rules, finished)
        replica, due, first_round = turn.replica, turn.due, turn.first_round
        stored = plans.peek(replica)
        plan = plan_layout(config)(named(m, Mux(first_round, 0, stored.as_value()), "due_plan"))
        offer(
            m,
            self.op,
            named(m, due & (first_round | stored.live), "offering"),
            replica=replica,
            neuron=plan.neuron,
            row=plan.neuron,
            add=plan.flip,
            flip=plan.flip,
            up=plan.up,
            hot=plan.hot,
            start=first_round,
            first=plan.first,
            changed=plan.changed,
            sequential=1,
        )
