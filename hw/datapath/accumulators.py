"""One accumulator for each neuron and replica, holding W s."""

from amaranth import Cat, Const, Module, Signal, Value, signed
from amaranth.build import Platform
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga.core.config import CoreConfig, ceil_div
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.datapath.bank import Bank, control_layout
from hopfield_fpga.hw.datapath.floorplan import (
    BANK_LANES,
    PROBE_LANES,
    REGION_LANES,
    neighbourhood,
    tile_widths,
)
from hopfield_fpga.hw.datapath.operation import BeatStages, OperationView
from hopfield_fpga.hw.lib.logic import (
    any_of,
    fanout_copy,
    gated,
    join,
    named,
    output_register,
    pack,
    probe,
    register,
    split,
)


class Accumulators(wiring.Component):
    """Shares a row out among the banks, and gathers the operation's window from their sums.

    Members:
        beats: the operation, on its way from the weight RAM to the window.
        tiles: one beat of its row, at stage `row`.
        pair_tiles: its second row, in a core with `two_flips`.
        sums: its window of W s, with the row added, at stage `gathered`.

    Latency: three cycles from `tiles` to `sums`, or five in a deep pipeline.
    Throughput: a beat a cycle, for the same replica or another.
    """

    def __init__(self, config: CoreConfig) -> None:
        self._config, self._width = config, BANK_LANES[config.pipeline]
        stages = ("bank_sign", "bank_address", "bank_select", "row_read", "operand", "gathering")
        tiles = In(config.tile_lanes * config.weight_bits).array(len(tile_widths(config)))
        super().__init__(
            {
                "beats": In(BeatStages(config, *stages)),
                "tiles": tiles,
                **({"pair_tiles": tiles} if config.two_flips else {}),
                "sums": Out(signed(config.sum_bits)).array(config.window),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m, config, width = Module(), self._config, self._width
        weights, source = self._weights(m), self._controls(m)
        pair_weights = self._codes(self.pair_tiles) if config.two_flips else []
        banks, relays = [], {}
        for index, start in enumerate(range(0, config.lanes, width)):
            near = neighbourhood(config, start, REGION_LANES)
            if config.deep and near not in relays:
                keep = config.lanes > REGION_LANES
                relays[near] = [fanout_copy(m, wire, f"relay_{wire.name}", keep) for wire in source]
            controls, group = relays.get(near, source)
            own = weights[start : start + width]
            m.submodules[f"bank{index}"] = bank = Bank(config, len(own))
            away = Cat(group != start // config.window + n for n in range(len(bank.away)))
            m.d.comb += [bank.controls.eq(controls), bank.weights.eq(Cat(own)), bank.away.eq(away)]
            if config.two_flips:
                m.d.comb += bank.pair_weights.eq(Cat(pair_weights[start : start + width]))
            if config.shifts_sums:
                m.d.comb += bank.shift.eq(self.beats.operand.valid)
            banks.append(bank)
        for index, start in enumerate(range(0, len(banks), PROBE_LANES // width)):
            probe(m, Cat(b.totals for b in banks[start:][: PROBE_LANES // width]), f"sums{index}")
        self._gather(m, [share for bank in banks for share in bank.shares])
        return m

    def _locate(self, op: OperationView) -> tuple[Value, Value]:
        """The beat that holds the operation's window, and which group of lanes it is."""
        config, window = self._config, op.window_index
        groups = ceil_div(config.lanes, config.window)
        return split(window, groups) if config.folded else (Const(0), window)

    def _controls(self, m: Module) -> list[Signal]:
        """For all banks, and the group of lanes that holds the window."""
        config, early, late = self._config, self.beats.bank_sign, self.beats.bank_address
        more = {"source": late.source} if config.annealer else {}
        if config.two_flips:
            more |= {"pair": early.pair, "pair_up": early.pair_up}
        controls = pack(
            control_layout(config),
            add=early.add,
            up=early.up,
            half=early.half,
            clear=late.clear,
            address=join(late.replica, late.beat, config.beats),
            **more,
        )
        _, group = self._locate(self.beats.bank_select)
        return [named(m, controls, "controls"), register(m, group, "group")]

    def _codes(self, tiles: list[Value]) -> list[Value]:
        bits = self._config.weight_bits
        codes = [tile[n : n + bits] for tile in tiles for n in range(0, len(tile), bits)]
        return codes[: self._config.lanes]

    def _weights(self, m: Module) -> list[Value]:
        """In two's complement. One bit cannot store a zero, so the diagonal is masked here."""
        config, op, codes = self._config, self.beats.row_read, self._codes(self.tiles)
        if config.weight_bits > 1:
            return codes
        own = named(m, op.row - op.beat * config.lanes if config.folded else op.row, "own_lane")
        return [
            gated(register(m, own != lane, f"present{lane}"), Cat(Const(1), ~code))
            for lane, code in enumerate(codes)
        ]

    def _gather(self, m: Module, shares: list[Value]) -> None:
        """Only the chosen window's shares are not zero, so a tree of ORs selects it."""
        config, timing, op = self._config, Timing(self._config), self.beats.gathering
        arrived = Const(1)
        if config.folded:
            arrived = named(m, op.valid & (op.beat == self._locate(op)[0]), "arrived")
        sums = [output_register(m, total) for total in self.sums]
        lanes = min(self._width, config.window)
        for index, lane in enumerate(range(0, config.window, lanes)):
            terms = shares[index :: config.window // lanes]
            for _ in range(timing.gathering - timing.sum):
                fours = [terms[n : n + 4] for n in range(0, len(terms), 4)]
                terms = [register(m, any_of(four), "gathered") for four in fours]
            with m.If(arrived):
                m.d.sync += Cat(sums[lane : lane + lanes]).eq(any_of(terms))
