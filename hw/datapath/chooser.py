"""Picks the annealer's next flips from those that wait."""

from amaranth import Cat, Const, Module, Mux, Value
from amaranth.build import Platform
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga.core.config import CoreConfig, index_bits
from hopfield_fpga.hw.datapath.operation import Stages
from hopfield_fpga.hw.datapath.ports import choice_signature, window_signature
from hopfield_fpga.hw.lib.logic import at_least, first_set, named, pick, register

GROUP_LANES = 8


class Chooser(wiring.Component):
    """Takes the lowest lane, and with `two_flips` the highest, so that neither waits for the other.

    Each group of eight lanes has the first cycle to itself, and the second compares the groups.

    Members:
        at, window: the operation, and its window at stage `field`.
        waiting: the lanes that are to flip, at stage `want`.
        choice: the result.

    Latency: two cycles from `waiting` to the lanes, and three to their fields.
    Throughput: a window a cycle.
    """

    def __init__(self, config: CoreConfig) -> None:
        self._config, self._size = config, min(GROUP_LANES, config.window)
        super().__init__(
            {
                "at": In(Stages(config, "tallied", "planned")),
                "window": In(window_signature(config)),
                "waiting": In(config.window),
                "choice": Out(choice_signature(config)),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m, config, choice = Module(), self._config, self.choice
        lanes = map(Cat, self.window.states, self.window.pulls)
        neurons = [register(m, lane, "late_lane", 2) for lane in lanes]
        groups = [
            self.waiting.word_select(n, self._size) for n in range(config.window // self._size)
        ]
        one, two, three = (
            register(m, Cat(at_least(count, group) for group in groups), f"at_least{count}")
            for count in (1, 2, 3)
        )
        several = named(m, two.any() | at_least(2, one), "several")
        many = three.any() | at_least(3, one) | two.any() & at_least(2, one)
        together = self.at.tallied.together
        stays = Mux(together, many if config.two_flips else several, one.any())
        m.d.comb += [
            choice.found.eq(register(m, one.any(), "found")),
            choice.stays.eq(register(m, stays, "stays")),
            Cat(choice.lane, choice.up, choice.field).eq(self._outermost(m, one, neurons, False)),
        ]
        if config.two_flips:
            highest = self._outermost(m, one, neurons, True)
            m.d.comb += Cat(choice.pair_lane, choice.pair_up, choice.pair_field).eq(highest)
            m.d.comb += choice.pair.eq(register(m, together & several, "pair"))
        return m

    def _outermost(self, m: Module, occupied: Value, neurons: list[Value], highest: bool) -> Value:
        """The lowest lane that waits, or the highest. Then its new state, and its field."""
        size, step = self._size, -1 if highest else 1
        waiting, neurons = self.waiting[::step], neurons[::step]
        places, picked = [], []
        for low in range(0, len(waiting), size):
            _, place, _ = first_set(m, waiting[low : low + size], Const(0, size), 1)
            places.append(place)
            picked.append(pick(m, neurons[low : low + size], place, 1))
        _, group, place = first_set(m, occupied[::step], places, 1)
        neuron = pick(m, picked, group, 1)
        lane = Cat(place, group)[: index_bits(len(waiting))]

        state, pull = neuron[0], neuron[1:].as_signed()
        up = state ^ self.at.planned.look  # after the look, the stored states are the new ones
        return Cat(~lane if highest else lane, up, pull ^ state.as_signed())
