"""One accumulator for each neuron and replica, holding W s, and the window onto them."""

from typing import Any, NamedTuple

from amaranth import Cat, Const, Elaboratable, Instance, Module, Mux, Signal
from amaranth.vendor import LatticePlatform

from hopfield_fpga.config import CoreConfig, ceil_div
from hopfield_fpga.hw.logic import (
    Table,
    add_with_carry,
    any_of,
    fanout_copy,
    gated,
    join,
    named,
    register,
    split,
)
from hopfield_fpga.hw.pipeline import Pipeline
from hopfield_fpga.hw.weight_ram import neighbourhood
from hopfield_fpga.timing import Timing

# A bank has its own controls, which a fast clock wants close by, and one memory, which block RAM
# wants wide.
BANK_LANES = {"deep": 4, "short": 16}
REGION_LANES = 64  # whose banks share one relay of the controls, in a deep pipeline
PROBE_LANES = 64  # in each of the wires that the bench watches; it reads up to 2,048 bits


class Controls(NamedTuple):
    """What the banks need to know, a cycle before they act on it."""

    add: Any
    up: Any
    half: Any
    clear: Any
    address: Any
    group: Any  # of lanes, that holds the window


class Accumulators(Elaboratable):
    """Adds one beat of a row each cycle. `window` holds the operation's sums at stage `window`."""

    def __init__(
        self, config: CoreConfig, pipeline: Pipeline, tiles: list[Any], window: list[Any]
    ) -> None:
        self._config, self._pipeline = config, pipeline
        bits = config.weight_bits
        self._codes = [tile[n : n + bits] for tile in tiles for n in range(0, len(tile), bits)]
        self._window = window

    def elaborate(self, platform: Any) -> Module:
        m, config, timing = Module(), self._config, Timing(self._config)
        beats, groups = self._pipeline.beats, ceil_div(config.lanes, config.window)

        def place(stage: int) -> tuple[Any, Any]:
            """The beat that holds the operation's window, and which group of lanes it is."""
            window = beats[stage].op.window
            return split(window, groups) if config.folded else (Const(0), window)

        stage = timing.row - config.deep  # a cycle sooner if there are relays to pass
        early, row = beats[stage - 1].op, beats[stage]
        source = Controls(
            *(early.add, early.up, early.half, row.op.clear),
            named(m, join(row.op.replica, row.number, config.beats), "upcoming"),
            # A ring's sums are already in registers, so it is chosen from a cycle later.
            register(m, place(stage - 1 + config.ring)[1], "group"),
        )
        own_lane = self._own_lane(m) if config.weight_bits == 1 else None
        totals, gated_sums = [], []
        relays: dict[tuple[int, int], Controls] = {}
        width = BANK_LANES[config.pipeline]
        for index, start in enumerate(range(0, config.lanes, width)):
            lanes = range(config.lanes)[start : start + width]
            near = neighbourhood(config, start, REGION_LANES)
            if config.deep and near not in relays:
                keep = config.lanes > REGION_LANES
                relays[near] = Controls(*(fanout_copy(m, wire, "relay", keep) for wire in source))
            controls = relays.get(near, source)
            bank = Bank(config, self._pipeline, lanes, self._codes, controls, own_lane)
            m.submodules[f"bank{index}"] = bank
            totals += bank.totals
            gated_sums += bank.outputs
        for index, start in enumerate(range(0, config.lanes, PROBE_LANES)):
            named(m, Cat(totals[start : start + PROBE_LANES]), f"sums{index}")

        last = beats[timing.window - 1]
        arrived = named(m, last.op.valid & (last.number == place(timing.window - 1)[0]), "arrived")
        for lane, output in enumerate(self._window):
            terms = gated_sums[lane :: config.window]
            for _ in range(timing.window - timing.sum - 1):
                fours = [terms[n : n + 4] for n in range(0, len(terms), 4)]
                terms = [register(m, any_of(four), "gathered") for four in fours]
            with m.If(arrived if config.folded else 1):
                m.d.sync += output.eq(any_of(terms))
        return m

    def _own_lane(self, m: Module) -> Any:
        """Where the row's diagonal entry lies in this beat: one bit cannot store a zero."""
        beat = self._pipeline.beats[Timing(self._config).row - 1]
        lane = (
            beat.op.row - beat.number * self._config.lanes if self._config.folded else beat.op.row
        )
        return named(m, lane, "own_lane")


class Bank(Elaboratable):
    """A few lanes that share their control registers. A lane's output is zero unless chosen."""

    def __init__(
        self,
        config: CoreConfig,
        pipeline: Pipeline,
        lanes: range,
        codes: list[Any],
        controls: Controls,
        own_lane: Any,
    ) -> None:
        self._config, self._beats, self._lanes = config, pipeline.beats, lanes
        self._codes, self._controls, self._own_lane = codes, controls, own_lane
        self.totals = [Signal(config.sum_bits, name="total") for _ in lanes]
        self.outputs = [Signal(config.sum_bits, name="output", reset_less=True) for _ in lanes]

    def elaborate(self, platform: Any) -> Module:
        m, config, timing = Module(), self._config, Timing(self._config)

        def copy(value: Any, name: str) -> Any:
            return fanout_copy(m, value, name, config.deep and config.lanes > len(self._lanes))

        add, up, half, clear, upcoming, group = self._controls
        skip, up, half = copy(~add, "skip"), copy(up, "up"), copy(half, "half")
        carry = copy(~skip & ~up, "carry")  # turns an inverted weight into a negated one
        operands = [self._operand(m, lane, skip, up, half) for lane in self._lanes]
        groups = {lane // config.window for lane in self._lanes}
        single = config.lanes <= config.window
        hidden = {g: Const(0) if single else copy(group != g, "hidden") for g in groups}

        totals = self.totals
        if config.ring:
            turning = self._beats[timing.operand].op.valid
            for lane, operand, total, output in zip(
                self._lanes, operands, totals, self.outputs, strict=True
            ):
                ring = [Signal.like(output, name="ring") for _ in range(config.beats)]
                m.d.comb += total.eq(add_with_carry(ring[-1], operand, carry))
                with m.If(turning):
                    m.d.sync += Cat(ring).eq(Cat(total, *ring[:-1]))
                with m.If(clear):
                    m.d.sync += ring[-1].eq(0)
                m.d.comb += output.eq(Mux(hidden[lane // config.window], 0, ring[0]))
            return m

        keep = copy(~clear, "keep")
        address = copy(upcoming, "address")
        table = Table(m, "sums", len(totals) * config.sum_bits, config.replicas * config.beats)
        table.write(address, Cat(totals))
        if config.folded and not config.deep:
            word = table.prefer_block_ram(platform).read(upcoming, transparent=True)
        else:
            word = table.peek(address)
        ecp5 = isinstance(platform, LatticePlatform) and platform.family == "ecp5"
        for lane, operand, total, output in zip(
            self._lanes, operands, totals, self.outputs, strict=True
        ):
            held = word.word_select(lane - self._lanes.start, config.sum_bits)
            if ecp5:
                m.d.comb += total.eq(_ecp5_add(m, held, keep, operand, carry))
            else:
                m.d.comb += total.eq(add_with_carry(gated(keep, held), operand, carry))
            m.d.sync += output.eq(Mux(hidden[lane // config.window], 0, total))
        return m

    def _operand(self, m: Module, lane: int, skip: Any, up: Any, half: Any) -> Any:
        """The weight, doubled unless `half`, inverted unless `up`, and zero if `skip`."""
        code = self._codes[lane]
        if len(code) == 1:
            code = gated(register(m, self._own_lane != lane, "present"), Cat(Const(1), ~code))
        scaled = Mux(half, Cat(code, code[-1]), Cat(Const(0), code))
        inverted = scaled ^ (~up).replicate(len(scaled))
        return register(m, Mux(skip, 0, inverted), "operand").as_signed()


def _ecp5_add(m: Module, held: Any, keep: Any, operand: Any, carry: Any) -> Any:
    """(held if keep else 0) + operand + carry, with the gate inside the carry chain's own LUTs.

    Yosys would spend a further LUT on each bit, which is a quarter of the whole core.
    """
    # Each half of a CCU2C passes the carry on if its LUT4 is 1, and else carries out its low LUT2.
    # That LUT2 is A in both tables. The LUT4 is 0 when carrying in, and A ^ (B & C) when adding.
    carrying_in, adding = 0x000A, 0x6A6A
    halves = [(carrying_in, carry, 0)]
    halves += [(adding, operand[min(n, len(operand) - 1)], held[n]) for n in range(len(held))]
    halves += [(adding, 0, 0)] * (len(halves) % 2)
    sums, carries = Signal(len(halves), name="chain_sum"), Signal(len(halves) // 2, name="chain")
    for cell in range(len(carries)):
        # nextpnr spends a cell on each end of a chain that is connected.
        ports = {"i_CIN": carries[cell - 1]} if cell else {}
        ports |= {"o_COUT": carries[cell]} if cell < len(carries) - 1 else {}
        for n, (table, a, b) in enumerate(halves[2 * cell :][:2]):
            ports |= {f"i_A{n}": a, f"i_B{n}": b, f"i_C{n}": keep if table == adding else 1}
            ports |= {f"i_D{n}": 1, f"o_S{n}": sums[2 * cell + n]}
            ports |= {f"p_INIT{n}": Const(table, 16), f"p_INJECT1_{n}": "NO"}
        m.submodules += Instance("CCU2C", **ports)
    return sums[1:]
