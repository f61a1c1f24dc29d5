"""The turns that the replicas take, under the sequential controller and under the annealer."""

from typing import NamedTuple

from amaranth import Module, Signal, Value
from amaranth.lib import wiring

from hopfield_fpga.core.config import CoreConfig
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.lib.logic import named
from hopfield_fpga.protocol import Update


class Turn(NamedTuple):
    replica: Value
    due: Value  # its operation may be chosen in this cycle
    first_round: Value
    between: Value  # a round could begin in this cycle


def go_round(
    m: Module,
    config: CoreConfig,
    settings: wiring.PureInterface,
    control: wiring.PureInterface,
    rules: tuple[Update, ...],
    finished: Value,
    hold: Value | None = None,
) -> Turn:
    """Goes round the replicas in a run of one of `rules`, until `finished` has pulsed for each.

    A round waits until replica 0's next operation has been planned, and for as long as `hold`.
    """
    busy, loop = control.busy, Timing(config).loop
    replica = Signal(range(config.replicas))
    unfinished = Signal(range(config.replicas))  # less one
    rest = Signal(range(loop + config.beats))  # cycles until replica 0 is back
    first_round = Signal()
    rested = rest == 0 if hold is None else (rest == 0) & ~hold
    due = named(m, busy & control.slot & ((replica != 0) | rested), "due")
    with m.If(rest != 0):
        m.d.sync += rest.eq(rest - 1)
    with m.If(due):
        m.d.sync += replica.eq(replica + 1)
        with m.If(replica == 0):
            m.d.sync += rest.eq(settings.last_beat + (loop - 1))
        with m.If(replica == settings.replica):
            m.d.sync += [replica.eq(0), first_round.eq(0)]
    with m.If(finished):
        m.d.sync += [unfinished.eq(unfinished - 1), busy.eq(unfinished != 0)]
    with m.If(~busy):
        start = control.go & settings.update.one_of(*rules)
        m.d.sync += [busy.eq(start), first_round.eq(1), replica.eq(0), rest.eq(0)]
        m.d.sync += unfinished.eq(settings.replica)
    return Turn(replica, due, first_round, between=(replica == 0) & (rest == 0))
