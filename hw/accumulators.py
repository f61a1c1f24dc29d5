"""One accumulator for each neuron and replica, holding W s, and the window onto them."""

from typing import Any

from amaranth import Cat, Const, Elaboratable, Module, Signal

from hopfield_fpga.core.config import CoreConfig, ceil_div
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.bank import Bank, control_layout
from hopfield_fpga.hw.lib.logic import any_of, fanout_copy, gated, join, named, register, split
from hopfield_fpga.hw.pipeline import Pipeline
from hopfield_fpga.hw.weight_ram import neighbourhood

# A bank has its own controls, which a fast clock wants close by, and one memory, which block RAM
# wants wide.
BANK_LANES = {"deep": 4, "short": 16}
REGION_LANES = 64  # whose banks share one relay of the controls, in a deep pipeline
PROBE_LANES = 64  # in each of the wires that the bench watches; it reads up to 2,048 bits


class Accumulators(Elaboratable):
    """Adds one beat of a row each cycle. `window` holds the operation's sums at stage `window`."""

    def __init__(
        self, config: CoreConfig, pipeline: Pipeline, tiles: list[Any], window: list[Any]
    ) -> None:
        self._config, self._pipeline, self._tiles, self._window = config, pipeline, tiles, window
        self._timing, self._width = Timing(config), BANK_LANES[config.pipeline]

    def elaborate(self, platform: Any) -> Module:
        m, config, width = Module(), self._config, self._width
        weights, source = self._weights(m), self._controls(m)
        turning = self._pipeline.beats[self._timing.operand].op.valid
        banks, relays = [], {}
        for index, start in enumerate(range(0, config.lanes, width)):
            near = neighbourhood(config, start, REGION_LANES)
            if config.deep and near not in relays:
                keep = config.lanes > REGION_LANES
                relays[near] = [fanout_copy(m, wire, "relay", keep) for wire in source]
            controls, group = relays.get(near, source)
            own = weights[start : start + width]
            m.submodules[f"bank{index}"] = bank = Bank(config, len(own), turning)
            away = Cat(group != start // config.window + n for n in range(len(bank.away)))
            m.d.comb += [bank.controls.eq(controls), bank.weights.eq(Cat(own)), bank.away.eq(away)]
            banks.append(bank)
        for index, start in enumerate(range(0, len(banks), PROBE_LANES // width)):
            named(m, Cat(b.totals for b in banks[start:][: PROBE_LANES // width]), f"sums{index}")
        self._gather(m, [output for bank in banks for output in bank.outputs])
        return m

    def _place(self, stage: int) -> tuple[Any, Any]:
        """The beat that holds the operation's window, and which group of lanes it is."""
        config, window = self._config, self._pipeline.beats[stage].op.window
        groups = ceil_div(config.lanes, config.window)
        return split(window, groups) if config.folded else (Const(0), window)

    def _controls(self, m: Module) -> list[Any]:
        """For all banks, and the group of lanes that holds the window."""
        config, beats = self._config, self._pipeline.beats
        stage = self._timing.row - config.deep  # a cycle sooner if there are relays to pass
        early, row = beats[stage - 1].op, beats[stage]
        controls = Signal(control_layout(config))
        m.d.comb += [
            controls.add.eq(early.add),
            controls.up.eq(early.up),
            controls.half.eq(early.half),
            controls.clear.eq(row.op.clear),
            controls.address.eq(join(row.op.replica, row.number, config.beats)),
        ]
        # A ring's sums are already in registers, so it is chosen from a cycle later.
        return [controls, register(m, self._place(stage - 1 + config.shifts_sums)[1], "group")]

    def _weights(self, m: Module) -> list[Any]:
        """In two's complement. One bit cannot store a zero, so the diagonal is masked here."""
        config, bits = self._config, self._config.weight_bits
        codes = [tile[n : n + bits] for tile in self._tiles for n in range(0, len(tile), bits)]
        if bits > 1:
            return codes
        beat = self._pipeline.beats[self._timing.row - 1]
        own = beat.op.row - beat.number * config.lanes if config.folded else beat.op.row
        own = named(m, own, "own_lane")
        return [
            gated(register(m, own != lane, "present"), Cat(Const(1), ~code))
            for lane, code in enumerate(codes)
        ]

    def _gather(self, m: Module, outputs: list[Any]) -> None:
        """Only the chosen window's outputs are not zero, so a tree of ORs selects it."""
        config, timing = self._config, self._timing
        last, beat = self._pipeline.beats[timing.gathered - 1], self._place(timing.gathered - 1)[0]
        arrived = named(m, last.op.valid & (last.number == beat), "arrived")
        share = min(self._width, config.window)
        for index, lane in enumerate(range(0, config.window, share)):
            terms = outputs[index :: config.window // share]
            for _ in range(timing.gathered - timing.sum - 1):
                fours = [terms[n : n + 4] for n in range(0, len(terms), 4)]
                terms = [register(m, any_of(four), "gathered") for four in fours]
            with m.If(arrived if config.folded else 1):
                m.d.sync += Cat(self._window[lane : lane + share]).eq(any_of(terms))
