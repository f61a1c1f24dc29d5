"""The controller of the annealer."""

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.build import Platform
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga.core.config import CoreConfig
from hopfield_fpga.hw.control.ports import CONTROL, PAUSE, SWEEP
from hopfield_fpga.hw.control.rounds import go_round
from hopfield_fpga.hw.datapath.operation import Operation, Stages, offer
from hopfield_fpga.hw.datapath.ports import choice_signature
from hopfield_fpga.hw.host.ports import settings_signature
from hopfield_fpga.hw.lib.logic import Table, gated, named, pack, register
from hopfield_fpga.protocol import Update


def plan_layout(config: CoreConfig) -> data.StructLayout:
    """A replica's next operation. `choose` is low for its last, and `live` is low after that."""
    flags = ("live", "add", "up", "pair", "pair_up", "choose", "look", "again", "hot", "first")
    indices = dict.fromkeys(("neuron", "row", "pair_row"), range(config.neurons))
    return data.StructLayout(indices | dict.fromkeys((*flags, "changed"), 1))


class Annealer(wiring.Component):
    """Each operation applies the chooser's flips, and looks at the next window if no more wait.

    If the flips do not go together, it looks at the rest of the same window instead. The first
    round only starts the replicas. A replica's last operation only applies its last flips.

    Members:
        settings, control, sweep: from the decoder, the sequencer and the sweep counter.
        op: the operation that it offers.
        at, choice: the operations as they come back, and the flips that come next.
        cool: a replica has ended a hot sweep.
        pause: lets the cloner work between two rounds.

    Latency: `Timing.loop` cycles from one operation of a replica to its next.
    Throughput: an operation a cycle, if there are enough replicas to fill that loop.
    """

    def __init__(self, config: CoreConfig) -> None:
        self._config = config
        settings = ("update", "replica", "last_window", "last_beat", "together")
        super().__init__(
            {
                "settings": In(settings_signature(config, *settings)),
                "control": In(CONTROL),
                "sweep": Out(SWEEP),
                "op": Out(Operation(config)),
                "at": In(Stages(config, "choosing", "choice", "planned")),
                "choice": In(choice_signature(config)),
                "cool": Out(1),
                "pause": Out(PAUSE),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m, op = Module(), self.at.planned
        plans = Table(m, "plans", plan_layout(self._config), self._config.replicas)
        plan, last = self._plan(m), named(m, op.judge & ~op.look, "last")
        plans.write(op.replica, plan, op.choose | last)
        with m.If(op.choose & ~(plan.hot & plan.choose)):
            m.d.sync += self.pause.cooled.eq(1)
        with m.If(~self.control.busy):
            m.d.sync += self.pause.cooled.eq(0)
        self._issue(m, plans, finished=last)
        return m

    def _plan(self, m: Module) -> data.View:
        """Turns a choice into the replica's next operation, at stage `planned`."""
        config, op, sweep, choice = self._config, self.at.choice, self.sweep, self.choice
        wraps, onward = self._onward(m)
        begins = named(m, wraps & ~choice.stays, "begins")
        m.d.comb += sweep.ends.eq(op.choose & begins & ~op.start)
        m.d.comb += sweep.stable.eq(op.choose & ~op.hot & ~op.changed & ~choice.found)
        finishing = named(m, sweep.ends & (sweep.stable | sweep.at_limit), "finishing")
        m.d.sync += self.cool.eq(sweep.ends & op.hot)

        row = Cat(choice.lane, op.window_index)
        early = {
            "live": op.choose,
            "neuron": Mux(choice.stays, row, onward),
            "row": row,
            "pair_row": Cat(choice.pair_lane, op.window_index),
            "add": choice.found,
            "pair": choice.pair,
            "choose": ~finishing,
            "look": ~finishing & ~(choice.stays & op.together),
            "again": choice.stays,
            "hot": Mux(begins, sweep.next_hot, op.hot),
            "first": begins & ~finishing,
            "changed": (op.changed | choice.found) & ~begins,
        }
        fields = {name: register(m, value, f"plan_{name}") for name, value in early.items()}
        layout = plan_layout(config)
        return layout(
            named(m, pack(layout, up=choice.up, pair_up=choice.pair_up, **fields), "plan")
        )

    def _onward(self, m: Module) -> tuple[Value, Value]:
        """If the replica leaves this window: whether a new sweep begins, and its next neuron."""
        op = self.at.choosing
        wraps = op.start | (op.window_index == self.settings.last_window)
        onward = Mux(wraps, 0, Cat(Const(0, len(op.lane)), op.window_index + 1))
        return register(m, wraps, "wraps"), register(m, onward, "onward")

    def _issue(self, m: Module, plans: Table, finished: Value) -> None:
        config, settings, pause = self._config, self.settings, self.pause
        turn = go_round(m, config, settings, self.control, (Update.ANNEAL,), finished, pause.hold)
        m.d.comb += pause.between.eq(turn.between)
        stored = plans.peek(turn.replica)
        plan = Signal(plan_layout(config))
        m.d.comb += plan.eq(gated(~turn.first_round, stored.as_value()))
        fields = {name: plan[name] for name, _ in plan.shape() if name != "live"}
        fields["choose"] |= turn.first_round
        offer(
            m,
            self.op,
            named(m, turn.due & (turn.first_round | stored.live), "offering"),
            replica=turn.replica,
            anneal=1,
            start=turn.first_round,
            together=plan.hot & settings.together,
            judge=plan.look | ~fields["choose"],
            **fields,
        )
