"""What the annealer's blocks keep to. Each is seen at its ports, at the stages of `Timing`."""

from functools import partial
from itertools import combinations, product

from amaranth import Array, Cat, Const, Fragment, Module, Mux, ResetSignal, Signal, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from formal.prover import Claims, implies

from hopfield_fpga import CoreConfig
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw import core
from hopfield_fpga.hw.datapath.accumulators import Accumulators
from hopfield_fpga.hw.datapath.chooser import Chooser
from hopfield_fpga.hw.datapath.operation import Operation
from hopfield_fpga.hw.lib.verilog import flat_ports, to_verilog
from hopfield_fpga.hw.monitor.changes import Changes
from hopfield_fpga.hw.monitor.ranking import Ranking

small = partial(
    CoreConfig,
    **{"weight_bits": 2, "bias_bits": 2, "replicas": 2, "sweep_bits": 4, "inputs": False},
    **{"annealer": True, "two_flips": True},
)


class BlockClaims(Claims):
    """Any operation, `op`, is offered in each cycle, and reaches the block's stages in its time."""

    def __init__(self, block, config):
        self.config, self.stage, self._layout = config, Timing(config), Operation(config)
        ports = list(flat_ports(block))
        inputs = {name: value.shape() for name, member, value in ports if member.flow == In}
        super().__init__(to_verilog(block, "dut"), inputs | {"op": self._layout.size})
        del self.fed["op"]
        self.port = self.free | {
            name: self.tap(name, value.shape()) for name, _, value in ports if name not in inputs
        }
        self.op = self._layout(Signal(self._layout.size))
        self.m.d.comb += self.op.eq(self.free["op"])
        self._ops = [self.op.as_value()]
        for name in inputs:
            group, _, stage = name.partition("_")
            if group in ("at", "beats"):
                self.fed[name] = self.at(getattr(self.stage, stage)).as_value()

    def at(self, stage):
        while len(self._ops) <= stage:
            self._ops.append(self.past(self._ops[-1]))
        return self._layout(self._ops[stage])

    def clock(self, bits):
        """Cycles from power-up. It stops at all ones."""
        cycle = Signal(bits)
        self.m.d.sync += cycle.eq(cycle + ~cycle.all())
        return cycle

    def constant(self, shape):
        """Any value, which stays the same from the second cycle on."""
        name, value, begun = f"constant{len(self.free)}", Signal(shape), self.past(1)
        self.free[name] = Signal(shape, name=name)
        self.m.d.sync += value.eq(Mux(begun, value, self.free[name]))
        return value

    def no_reset(self):
        yield ~ResetSignal()


class ChoiceClaims(BlockClaims):
    def __init__(self):
        config = small(64, window=64)
        super().__init__(Chooser(config), config)

    def choice(self):
        """The lowest lane that waits and the highest, their fields, and whether more are left."""
        port, stage, lanes = self.port, self.stage, range(self.config.window)
        waiting = self.past(port["waiting"], stage.choice - stage.want)
        one = two = three = Const(0)
        for bit in waiting:
            one, two, three = map(self.named, (one | bit, two | one & bit, three | two & bit))
        together = self.at(stage.choice).together
        yield port["choice_found"] == one
        yield port["choice_pair"] == together & two
        yield port["choice_stays"] == Mux(together, three, one)

        late = partial(self.past, cycles=stage.planned - stage.field)
        states, look = late(port["window_states"]), self.at(stage.planned).look
        pulls = [late(port[f"window_pulls_{lane}"]) for lane in lanes]
        for name, lane in product(("choice_", "choice_pair_"), lanes):
            beyond = waiting[:lane] if name == "choice_" else waiting[lane + 1 :]
            outermost = self.named(waiting[lane] & ~beyond.any())
            yield implies(outermost, port[f"{name}lane"] == lane)
            field = Mux(states[lane], ~pulls[lane], pulls[lane])
            right = (port[f"{name}field"] == field) & (port[f"{name}up"] == states[lane] ^ look)
            yield implies(self.past(outermost, stage.planned - stage.choice), right)


class PairClaims(BlockClaims):
    def __init__(self):
        config = small(2, weight_bits=3, replicas=4)
        super().__init__(Accumulators(config), config)

    def _rows(self, cycles=0):
        """For each lane, its weights in the two rows."""
        bits = self.config.weight_bits
        rows = [self.past(self.port[name], cycles) for name in ("tiles_0", "pair_tiles_0")]
        lanes = range(self.config.neurons)
        return [[row.word_select(lane, bits).as_signed() for row in rows] for lane in lanes]

    def lawful_rows(self):
        yield ~(self.op.half & self.op.pair)
        yield from (weight >= -self.config.weight_max for lane in self._rows() for weight in lane)

    def pairs(self):
        """A replica's sums become those of `source` plus both rows, and no other's change."""
        config, stage, op = self.config, self.stage, self.at(self.stage.sum)
        bits, filled = config.sum_bits, self.past(1, stage.gathered)  # the pipeline, from power-up
        held = [self.tap(f"bank0.sums[{r}]", config.neurons * bits) for r in range(config.replicas)]
        before = [self.past(word) for word in held]
        start, totals = self.named(Mux(op.clear, 0, Array(before)[op.source])), []
        for lane, (one, other) in enumerate(self._rows(stage.sum - stage.row)):
            first = Mux(op.add, Mux(op.up, one, -one), 0)
            second = Mux(op.pair, Mux(op.pair_up, other, -other), 0)
            step = Mux(op.half, first, 2 * (first + second))
            totals.append(self.named((start.word_select(lane, bits) + step)[:bits]))
            seen = self.port[f"sums_{lane}"].as_unsigned()
            yield implies(filled, seen == self.past(totals[-1], stage.gathered - stage.sum))
        for replica, word in enumerate(held):
            yield implies(filled, word == Mux(op.replica == replica, Cat(totals), before[replica]))


class ChangeClaims(BlockClaims):
    def __init__(self):
        config = small(4, window=4)
        super().__init__(Changes(config), config)

    def change(self):
        """Replica 0 chooses any flip or pair, in any state of any network, and then applies it.

        Replica 1 does anything in the other cycles. A fourth neuron is too slow for the solver.
        """
        m, stage, neurons = self.m, self.stage, range(3)
        cycle, chosen = self.clock(6), 1 + len(neurons)
        weights = {(i, i): Const(0, signed(2)) for i in neurons}
        for i, j in combinations(neurons, 2):
            code = self.constant(signed(2))
            weights[i, j] = weights[j, i] = self.named(Cat(code.any(), code[1]).as_signed())
        biases = [self.constant(signed(1)) for _ in neurons]
        before, a, b = self.constant(len(neurons)), self.constant(neurons), self.constant(neurons)
        after = self.named(before ^ (1 << a | 1 << b))
        exist = (a < len(neurons)) & (b < len(neurons))

        def field(i):
            return biases[i] + sum(Mux(before[j], weights[i, j], -weights[i, j]) for j in neurons)

        def energy(s):
            pairs = (Mux(s[i] == s[j], -w, w) for (i, j), w in weights.items() if i < j)
            return 2 * (sum(pairs) + sum(Mux(s[i], -biases[i], biases[i]) for i in neurons))

        row, fields = self.named((cycle - 1)[:2]), Array(self.named(field(i)) for i in neurons)
        rows = Array(Cat(*(weights[i, j] for j in neurons), Const(0, 2)) for i in neurons)
        self.fed |= {"loaded_enable": (cycle > 0) & (cycle < chosen), "loaded_row": row}
        self.fed |= {"loaded_word": Const(0, 0), "loaded_data": self.named(rows[row])}
        for name, neuron in (("choice_field", a), ("choice_pair_field", b)):
            self.fed[name] = self.named(
                Mux(cycle == chosen + stage.planned, fields[neuron], self.free[name])
            )[: self.config.field_bits]

        op, applied = self.op, chosen + stage.loop
        m.d.comb += op.replica.eq((cycle != chosen) & (cycle != applied))
        with m.If(cycle == chosen):
            m.d.comb += op.choose.eq(1)
        with m.If(cycle == applied):
            m.d.comb += [op.anneal.eq(1), op.add.eq(1), op.pair.eq(a != b)]
            m.d.comb += [op.row.eq(a), op.up.eq(after.bit_select(a, 1))]
            m.d.comb += [op.pair_row.eq(b), op.pair_up.eq(after.bit_select(b, 1))]
        right = self.port["change_energy"] == energy(after) - energy(before)
        yield implies(exist & (cycle == applied + stage.picked), right)


class RankClaims(BlockClaims):
    def __init__(self):
        config = small(2, window=1, replicas=4)
        super().__init__(Ranking(config), config)

    def ranks(self):
        """After each round, the first of the lowest scores and of the highest, for any energies."""
        m, stage, op, replicas = self.m, self.stage, self.op, range(self.config.replicas)
        turn, later = Signal(range(stage.loop)), Signal()
        m.d.sync += turn.eq(Mux(turn == stage.loop - 1, 0, turn + 1))
        m.d.sync += later.eq(later | (turn == stage.loop - 1))
        m.d.comb += [op.choose.eq(turn < len(replicas)), op.start.eq(~later)]
        m.d.comb += [op.replica.eq(turn), op.source.eq(turn)]

        op, energy = self.at(stage.energy), self.port["new_energy"]
        scores = [Signal(signed(len(energy) + 4)) for _ in replicas]
        windows = [Signal.like(self.port["ranks_window"]) for _ in replicas]
        for replica, score in enumerate(scores):
            with m.If(op.choose & (op.replica == replica)):
                smoothed = Mux(op.first, score - (score >> 2) + energy, score)
                m.d.sync += score.eq(Mux(op.start, 4 * energy, smoothed))
                m.d.sync += windows[replica].eq(op.window_index)
        ended = self.at(stage.settled).choose & (self.at(stage.settled).replica == replicas[-1])
        for r, score in enumerate(scores):
            yield implies(ended, self.tap(f"scores[{r}]", signed(len(energy) + 2)) == score)
        for r, (name, sign) in product(replicas, (("best", 1), ("worst", -1))):
            signs = [score if sign > 0 else -score for score in scores]
            wins = Cat(signs[r] < signs[o] if o < r else signs[r] <= signs[o] for o in replicas)
            yield implies(ended & wins.all(), self.port[f"ranks_{name}"] == r)
            if name == "best":
                yield implies(ended & wins.all(), self.port["ranks_window"] == windows[r])


class Loop(wiring.Component):
    """The blocks that decide, queue, choose and offer flips, and clone, as the core wires them.

    The ports stand in for the rest, so any neurons may want to flip, with any energies.
    """

    BLOCKS = ("pipeline", "annealer", "cloner", "visits", "chooser", "ranking")

    def __init__(self, config):
        self._config = config
        super().__init__(
            {"wants": In(config.window), "energy": In(signed(2)), "together": In(1)}
            | {"next_hot": In(1), "limit": In(1), "go": In(1), "busy": Out(1)}
            | {"offered": Out(Operation(config)), "stores": Out(1), "flips": Out(config.window)}
        )

    def elaborate(self, platform):
        m, config, b = Module(), self._config, core.CoreBlocks(self._config, None)
        for name, block in vars(b).items():
            if name in self.BLOCKS:
                m.submodules[name] = block
                core._connect_shared(m, b, block)
            elif block:
                Fragment.get(block, None)  # or Amaranth warns that it is unused
        core._connect_control(m, b)
        core._connect_annealer(m, b)
        settings, looking = b.decoder.settings, b.pipeline.stages[Timing(config).want].look
        control = b.sequencer.controllers[b.controllers.index(b.annealer)]
        sweep = b.sweeps.controllers[b.sweepers.index(b.annealer)]
        m.d.comb += [
            settings.update.eq(settings.update.shape().const({"anneal": 1})),
            settings.replica.eq(config.replicas - 1),
            settings.last_window.eq(config.window_count - 1),
            settings.clone_period.eq(1),
            settings.together.eq(self.together),
            *(control.slot.eq(1), control.go.eq(self.go), self.busy.eq(control.busy)),
            *(sweep.next_hot.eq(self.next_hot), sweep.at_limit.eq(self.limit)),
            b.comparators.verdict.wants.eq(Mux(looking, self.wants, 0)),
            b.energy.monitor.energy.eq(self.energy),
            self.offered.eq(b.pipeline.stages[0]),
            # Every state reads as zero, so the new states are the flips.
            *(self.stores.eq(b.visits.decided.enable), self.flips.eq(b.visits.decided.data)),
        ]
        return m


class FlipClaims(BlockClaims):
    def __init__(self):
        config = small(8, window=4)
        super().__init__(Loop(config), config)
        self.fed |= {"together": self.constant(1), "go": self.clock(2) == 1}
        self.m.d.comb += self.op.eq(self.port["offered"])

    def once(self):
        """Each flip that is stored in the states gets its row added once, before the next look."""
        m, config, op, stored = self.m, self.config, self.op, self.at(self.stage.recorded)
        owed = Array(Signal(config.neurons) for _ in range(config.replicas))
        first, second = Mux(op.add, 1 << op.row, 0), Mux(op.pair, 1 << op.pair_row, 0)
        own = Value.cast(owed[op.replica])
        left = self.named(own ^ first ^ second)
        yield (first & second) == 0
        yield ((first | second) & ~own) == 0
        yield implies(op.look | op.judge, left == 0)
        yield implies(~self.port["busy"], Cat(owed) == 0)
        with m.If(op.valid):
            m.d.sync += owed[op.replica].eq(Mux(op.copy, owed[op.source], left))
        with m.If(self.port["stores"] & stored.look):
            flips = self.port["flips"] << stored.window_index * config.window
            m.d.sync += owed[stored.replica].eq(flips)
