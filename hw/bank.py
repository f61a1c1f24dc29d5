"""The accumulators of a few lanes. All full banks are alike, so they share one Verilog module."""

from functools import partial
from itertools import repeat
from typing import Any

from amaranth import Cat, Const, Elaboratable, Instance, Module, Mux, Signal
from amaranth.lib.data import StructLayout
from amaranth.vendor import LatticePlatform

from hopfield_fpga.core.config import CoreConfig, ceil_div
from hopfield_fpga.hw.lib.logic import Table, add_with_carry, fanout_copy, gated, named, register


def control_layout(config: CoreConfig) -> StructLayout:
    """What the banks need to know, a cycle before they act on it."""
    flags = dict.fromkeys(("add", "up", "half", "clear"), 1)
    return StructLayout({**flags, "address": range(config.replicas * config.beats)})


class Bank(Elaboratable):
    """All but the adders take the lanes as one word, which a simulator does in one step.

    It has an output for each window that it reaches into, which is zero if that one is `away`.
    """

    def __init__(self, config: CoreConfig, lanes: int, turning: Any) -> None:
        self._config, self._lanes, self._turning = config, lanes, turning
        self.controls = Signal(control_layout(config).size)
        self.weights = Signal(lanes * max(2, config.weight_bits))
        self.away = Signal(ceil_div(lanes, config.window))
        self.totals = Signal(lanes * config.sum_bits)
        shares = (min(config.window, lanes - n) for n in range(0, lanes, config.window))
        self.outputs = [Signal(n * config.sum_bits, name="output", reset_less=True) for n in shares]

    def elaborate(self, platform: Any) -> Module:
        m, config = Module(), self._config
        controls = control_layout(config)(self.controls)
        skip, down = self._copy(m, ~controls.add, "skip"), self._copy(m, ~controls.up, "down")
        carry = self._copy(m, ~skip & down, "carry")  # turns an inverted weight into a negated one
        operands = self._each(self._operands(m, skip, down, self._copy(m, controls.half, "half")))

        if config.shifts_sums:
            bits = len(self.totals)
            ring = [Signal(bits, name="ring", reset_less=True) for _ in range(config.beats)]
            sums = map(add_with_carry, self._each(ring[-1]), operands, repeat(carry))
            with m.If(self._turning):
                m.d.sync += Cat(ring).eq(Cat(self.totals, *ring[:-1]))
            with m.If(controls.clear):
                m.d.sync += ring[-1].eq(0)
            m.d.comb += self._shown(m, ring[0])
        else:
            keep, word = self._copy(m, ~controls.clear, "keep"), self._held(m, controls, platform)
            if isinstance(platform, LatticePlatform) and platform.family == "ecp5":
                sums = map(partial(_ecp5_add, m, keep, carry), self._each(word), operands)
            else:
                held = self._each(named(m, gated(keep, word), "held"))
                sums = map(add_with_carry, held, operands, repeat(carry))
            m.d.sync += self._shown(m, self.totals)
        m.d.comb += self.totals.eq(Cat(named(m, s[: config.sum_bits], "total") for s in sums))
        return m

    def _copy(self, m: Module, value: Any, name: str) -> Any:
        return fanout_copy(m, value, name, self._config.deep and self._config.lanes > self._lanes)

    def _each(self, word: Any) -> list[Any]:
        return [word.word_select(n, len(word) // self._lanes) for n in range(self._lanes)]

    def _operands(self, m: Module, skip: Any, down: Any, half: Any) -> Any:
        """The weights, doubled unless `half`, inverted if `down`, and zero if `skip`."""
        weights = self._each(self.weights)
        once = Cat(Cat(weight, weight[-1]) for weight in weights)
        scaled = Mux(half, once, Cat(Cat(Const(0), weight) for weight in weights))
        return register(m, Mux(skip, 0, scaled ^ down.replicate(len(scaled))), "operands")

    def _held(self, m: Module, controls: Any, platform: Any) -> Any:
        config, address = self._config, self._copy(m, controls.address, "address")
        table = Table(m, "sums", len(self.totals), config.replicas * config.beats)
        table.write(address, self.totals)
        if config.folded and not config.deep:
            return table.prefer_block_ram(platform).read(controls.address, transparent=True)
        return table.peek(address)

    def _shown(self, m: Module, word: Any) -> list[Any]:
        step, single = len(self.outputs[0]), self._config.lanes <= self._config.window
        hidden = [0 if single else self._copy(m, away, "hidden") for away in self.away]
        return [out.eq(Mux(hidden[n], 0, word[n * step :])) for n, out in enumerate(self.outputs)]


def _ecp5_add(m: Module, keep: Any, carry: Any, held: Any, operand: Any) -> Any:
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
