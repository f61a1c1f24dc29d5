"""The sequential controller, in index or random order, with replicas taking turns."""

from typing import Any

from amaranth import Cat, Const, Elaboratable, Module, Mux, Signal
from amaranth.lib import data

from hopfield_fpga.core.config import CoreConfig, index_bits
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.comparators import Comparators
from hopfield_fpga.hw.decoder import Decoder
from hopfield_fpga.hw.lib.logic import Table, first_set, named, register
from hopfield_fpga.hw.pipeline import Pipeline
from hopfield_fpga.hw.sweeps import Sweeps
from hopfield_fpga.protocol import Update


class Scanner(Elaboratable):
    """Each turn flips the first neuron that wanted to in the replica's last turn, or looks further.

    A round gives every replica one tick, and lasts at least the pipeline's loop. The first round
    only starts the replicas, while the noise pipeline fills.
    """

    def __init__(
        self,
        config: CoreConfig,
        pipeline: Pipeline,
        decoder: Decoder,
        comparators: Comparators,
        sweeps: Sweeps,
        tick: Any,
        random: Any,
    ) -> None:
        self._config, self._pipeline, self._timing = config, pipeline, Timing(config)
        self._decoder, self._comparators, self._sweeps = decoder, comparators, sweeps
        self._tick, self._random = tick, random
        flags = ("live", "flip", "up", "hot", "first", "changed")
        self._turn = data.StructLayout({"neuron": range(config.neurons)} | dict.fromkeys(flags, 1))
        self._offer = pipeline.offer(
            "scan", "replica", "neuron", "row", "scan", "start", "add", *flags[1:]
        )
        self.start = Signal()  # in, on a tick
        self.busy = Signal()
        self.ends = Signal()  # a sweep, at stage `choice`
        self.stable = Signal()
        self.cool = Signal()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        turns = Table(m, "turns", self._turn, self._config.replicas)
        finished = self._plan(m, turns)
        self._issue(m, turns, finished)
        return m

    def _issue(self, m: Module, turns: Table, finished: Any) -> None:
        config, decoder, loop = self._config, self._decoder, self._timing.loop
        slot, unfinished = Signal(range(config.replicas)), Signal(range(config.replicas))
        rest = Signal(range(loop + config.beats))  # cycles until replica 0 is back
        opening = Signal()
        due = named(m, self.busy & self._tick & ((slot != 0) | (rest == 0)), "due")
        with m.If(rest != 0):
            m.d.sync += rest.eq(rest - 1)
        with m.If(due):
            m.d.sync += slot.eq(slot + 1)
            with m.If(slot == 0):
                m.d.sync += rest.eq(decoder.last_beat + (loop - 1))
            with m.If(slot == decoder.replica):
                m.d.sync += [slot.eq(0), opening.eq(0)]
        with m.If(finished):
            m.d.sync += [unfinished.eq(unfinished - 1), self.busy.eq(unfinished != 0)]
        with m.If(~self.busy):
            m.d.sync += [self.busy.eq(self.start), opening.eq(1), slot.eq(0), rest.eq(0)]
            m.d.sync += unfinished.eq(decoder.replica)

        stored = turns.peek(slot)
        turn = self._turn(named(m, Mux(opening, 0, stored.as_value()), "turn"))
        self._offer.drive(
            m,
            named(m, due & (opening | stored.live), "offering"),
            replica=slot,
            row=turn.neuron,
            scan=1,
            start=opening,
            add=turn.flip,
            **{name: turn[name] for name, _ in self._turn if name != "live"},
        )

    def _plan(self, m: Module, turns: Table) -> Any:
        """Turns a window's wants into the replica's next turn. Returns a pulse as each finishes."""
        config, timing, sweeps = self._config, self._timing, self._sweeps
        comparators, op = self._comparators, self._pipeline[timing.choice]
        found, lane, up = first_set(m, comparators.wants, comparators.targets, timing.encoder)
        hit = named(m, found & ~op.start, "hit")

        early = self._pipeline[timing.choice - 1]
        wraps = early.start | (early.window == self._decoder.last_window)
        onward = Mux(wraps, 0, Cat(Const(0, len(op.lane)), early.window + 1))
        wraps, onward = register(m, wraps, "wraps"), register(m, onward, "onward")
        if config.random_order:
            random = self._decoder.runs(Update.RANDOM)
            random_wraps, random_onward = self._shuffle(m, op.scan & ~hit)
            wraps, onward = Mux(random, random_wraps, wraps), Mux(random, random_onward, onward)

        begins = named(m, wraps & ~hit, "begins")
        m.d.comb += self.ends.eq(op.scan & begins & ~op.start)
        m.d.comb += self.stable.eq(op.scan & ~op.hot & ~op.changed)
        finishing = named(m, self.ends & (self.stable | sweeps.at_limit), "finishing")
        turn, finished = Signal(self._turn, reset_less=True), Signal()
        m.d.sync += [
            turn.live.eq(~finishing),
            turn.neuron.eq(Mux(hit, Cat(lane, op.window), onward)),
            turn.flip.eq(hit),
            turn.up.eq(up),
            turn.hot.eq(Mux(begins, sweeps.next_hot, op.hot) if config.noise else 0),
            turn.first.eq(begins),
            turn.changed.eq(hit | op.changed & ~begins),
            finished.eq(finishing),
            self.cool.eq(self.ends & op.hot),
        ]
        late = self._pipeline[timing.choice + 1]
        turns.write(late.replica, turn, late.scan)
        return finished

    def _shuffle(self, m: Module, moving: Any) -> tuple[Any, Any]:
        """An odd stride visits every residue once; a Gray code and a key break up its pattern."""
        config, stage = self._config, self._timing.choice
        bits, last = index_bits(config.neurons), self._decoder.last_neuron
        span = register(m, Cat(last[n:].any() for n in range(bits)), "span")
        layout = data.StructLayout(dict.fromkeys(("count", "walk", "stride", "key"), bits))
        orders = Table(m, "orders", layout, config.replicas)
        old = layout(register(m, orders.peek(self._pipeline[stage - 2].replica), "order"))
        wraps = named(m, self._pipeline[stage - 1].start | (old.count == span), "order_wraps")

        new, random = Signal(layout, reset_less=True), self._random
        with m.If(wraps):
            m.d.sync += [new.count.eq(0), new.walk.eq(random), new.key.eq(random[2 * bits :])]
            m.d.sync += new.stride.eq(Cat(Const(1), random[bits + 1 :]))
        with m.Else():
            m.d.sync += [
                new.eq(old),
                new.count.eq(old.count + 1),
                new.walk.eq(old.walk + old.stride),
            ]
        orders.write(self._pipeline[stage].replica, new, moving)
        walk = named(m, new.walk & span, "walk")
        return register(m, wraps, "wraps"), walk ^ walk[1:] ^ new.key & span
