"""The accumulators of a few lanes. All full banks are alike, so they share one Verilog module."""

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.build import Platform
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga.core.config import CoreConfig, ceil_div
from hopfield_fpga.hw.lib import ecp5
from hopfield_fpga.hw.lib.logic import Table, add_with_carry, fanout_copy, gated, named, register


def control_layout(config: CoreConfig) -> data.StructLayout:
    """What the banks need to know of an operation. The address is its replica and beat."""
    flags = dict.fromkeys(("add", "up", "half", "clear"), 1)
    members = {**flags, "address": range(config.replicas * config.beats)}
    if config.annealer:
        members["source"] = range(config.replicas)
    if config.two_flips:
        members |= {"pair": 1, "pair_up": 1}
    return data.StructLayout(members)


class Bank(wiring.Component):
    """Adds `lanes` weights to their sums. Only the adders treat the lanes one by one.

    The rest takes them as one word, which a simulator does in one step.

    Members:
        controls: `clear` and the addresses come with `weights`, and the rest a cycle before.
        weights: in two's complement, of at least two bits.
        pair_weights: those of a second row, in a core with `two_flips`.
        shift: rotate the sums, if they are in a shift register.
        away: for each window that the bank reaches into, that the operation is not at that one.
        totals: the new sums, one cycle after `weights`.
        shares: the bank's part of each window, or zero if that one is away.

    Latency: two cycles from `weights` to `shares`. Throughput: a beat a cycle.
    """

    def __init__(self, config: CoreConfig, lanes: int) -> None:
        self._config, self._lanes = config, lanes
        windows = ceil_div(lanes, config.window)
        super().__init__(
            {
                "controls": In(control_layout(config)),
                "weights": In(lanes * max(2, config.weight_bits)),
                **({"pair_weights": In(lanes * config.weight_bits)} if config.two_flips else {}),
                "shift": In(1),
                "away": In(windows),
                "totals": Out(lanes * config.sum_bits),
                "shares": Out(min(lanes, config.window) * config.sum_bits).array(windows),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m, config, controls = Module(), self._config, self.controls
        skip, down = self._copy(m, ~controls.add, "skip"), self._copy(m, ~controls.up, "down")
        if config.two_flips:
            carry, operands = Const(0), self._pair_operands(m, skip, down)
        else:
            carry = self._copy(m, ~skip & down, "carry")  # makes an inverted weight a negated one
            half = self._copy(m, controls.half, "half")
            operands = self._each(self._operands(m, skip, down, half))

        if config.shifts_sums:
            oldest, newest = self._shift_register(m)
            pairs = zip(self._each(oldest), operands, strict=True)
            sums = [add_with_carry(held, operand, carry) for held, operand in pairs]
            self._show(m, newest, stages=0)
        else:
            keep, word = self._copy(m, ~controls.clear, "keep"), self._memory(m, platform)
            if ecp5.is_ecp5(platform):
                pairs = zip(self._each(word), operands, strict=True)
                sums = [ecp5.gated_add(m, keep, carry, held, operand) for held, operand in pairs]
            else:
                pairs = zip(self._each(named(m, gated(keep, word), "held")), operands, strict=True)
                sums = [add_with_carry(held, operand, carry) for held, operand in pairs]
            self._show(m, self.totals, stages=1)
        totals = [named(m, total[: config.sum_bits], f"total{n}") for n, total in enumerate(sums)]
        m.d.comb += self.totals.eq(Cat(totals))
        return m

    def _copy(self, m: Module, value: Value, name: str) -> Value:
        return fanout_copy(m, value, name, self._config.deep and self._config.lanes > self._lanes)

    def _each(self, word: Value) -> list[Value]:
        return [word.word_select(n, len(word) // self._lanes) for n in range(self._lanes)]

    def _operands(self, m: Module, skip: Value, down: Value, half: Value) -> Value:
        """The weights, doubled unless `half`, inverted if `down`, and zero if `skip`."""
        weights = self._each(self.weights)
        once = Cat(Cat(weight, weight[-1]) for weight in weights)
        scaled = Mux(half, once, Cat(Cat(Const(0), weight) for weight in weights))
        return register(m, Mux(skip, 0, scaled ^ down.replicate(len(scaled))), "operands")

    def _pair_operands(self, m: Module, skip: Value, down: Value) -> list[Value]:
        """Twice the sum of both rows, each with its own sign. With `half`, the first row once."""
        controls, half = self.controls, self._copy(m, self.controls.half, "half")
        pair_skip = self._copy(m, ~controls.pair, "pair_skip")
        pair_down = self._copy(m, ~controls.pair_up, "pair_down")

        def term(weight: Value, skip: Value, down: Value) -> Value:
            return named(m, Mux(skip, 0, Mux(down, -weight, weight))[: len(weight)], "term")

        operands = []
        for one, other in zip(self._each(self.weights), self._each(self.pair_weights), strict=True):
            first = term(one, skip, down).as_signed()
            second = term(other, pair_skip, pair_down).as_signed()
            operands.append(
                register(m, Mux(half, first, (first + second).shift_left(1)), "operand")
            )
        return operands

    def _shift_register(self, m: Module) -> tuple[Value, Value]:
        """Keeps the sums in registers. Gives those that are due, and those that were just added."""
        words = [
            Signal(len(self.totals), name=f"sums{beat}", reset_less=True)
            for beat in range(self._config.beats)
        ]
        with m.If(self.shift):
            m.d.sync += Cat(words).eq(Cat(self.totals, *words[:-1]))
        with m.If(self.controls.clear):
            m.d.sync += words[-1].eq(0)
        return words[-1], words[0]

    def _memory(self, m: Module, platform: Platform | None) -> Value:
        """Keeps the sums in RAM, and gives those that are due."""
        config, early = self._config, self.controls.address
        address = self._copy(m, early, "address")
        table = Table(m, "sums", len(self.totals), config.replicas * config.beats)
        table.write(address, self.totals)
        if config.folded and not config.deep:
            return table.prefer_block_ram(platform).read(early, transparent=True)
        if config.annealer:
            return table.peek(self._copy(m, self.controls.source, "source"))
        return table.peek(address)

    def _show(self, m: Module, word: Value, stages: int) -> None:
        bits, only_window = len(self.shares[0]), self._config.lanes <= self._config.window
        for n, (share, away) in enumerate(zip(self.shares, self.away, strict=True)):
            part = word[n * bits :][:bits]
            if not only_window:
                part = Mux(self._copy(m, away, "hidden"), 0, part)
            m.d.comb += share.eq(register(m, part, "shown", stages))
