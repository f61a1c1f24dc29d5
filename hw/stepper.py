"""The parallel and hybrid controller, which also loads cues: decide a block, then apply it."""

from typing import Any

from amaranth import Cat, Const, Elaboratable, Module, Mux, Signal

from hopfield_fpga.core.config import CoreConfig, index_bits
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.comparators import Comparators
from hopfield_fpga.hw.decoder import Decoder
from hopfield_fpga.hw.lib.logic import Table, first_set, named, register
from hopfield_fpga.hw.pending import Pending
from hopfield_fpga.hw.pipeline import Pipeline
from hopfield_fpga.hw.sweeps import Sweeps
from hopfield_fpga.protocol import Register


class Stepper(Elaboratable):
    """Takes one replica at a time. A block's flips are independent, so they stream, one a tick.

    Loading is one block in which the neurons that differ from the cue flip. A replica that is not
    `built` starts from empty accumulators, and adds every row once.
    """

    def __init__(
        self,
        config: CoreConfig,
        pipeline: Pipeline,
        decoder: Decoder,
        comparators: Comparators,
        sweeps: Sweeps,
        tick: Any,
    ) -> None:
        self._config, self._pipeline, self._timing = config, pipeline, Timing(config)
        self._decoder, self._comparators, self._sweeps = decoder, comparators, sweeps
        self._tick = tick
        self._offer = pipeline.offer(
            "step",
            *("replica", "neuron", "row", "add", "flip", "up", "half", "clear"),
            *("cue", "step", "start", "first", "last"),
        )
        self.load = Signal()  # in, on a tick
        self.relax = Signal()  # in, on a tick
        self.built = Signal(range(config.replicas + 1))  # in
        self.busy = Signal()
        self.end = Signal(range(config.neurons)) if config.parallel else decoder.last_neuron
        self._reach = Signal(range(4 * config.neurons), reset_less=True)  # the block's own end
        self.ends = Signal()  # a sweep
        self.stable = Signal()
        self.two_cycle = Signal()

    def elaborate(self, platform: Any) -> Module:
        m, config, decoder, tick = Module(), self._config, self._decoder, self._tick
        lanes, shift = config.window, index_bits(config.window)
        replica, cursor = Signal(range(config.replicas)), Signal(range(config.neurons))
        low = Signal.like(cursor, name="low") if config.parallel else Const(0, len(cursor))
        loading = Signal() if config.parallel else Const(1)
        window, end_window = cursor[shift:], self.end[shift:]
        next_window = Cat(Const(0, shift), window + 1)
        rebuild, again, decided, some, changed, differs = (
            Signal(name=name)
            for name in ("rebuild", "again", "decided", "some", "changed", "differs")
        )
        looking, fetching, applying = Signal(), Signal(), Signal()

        m.submodules.pending = pending = Pending(lanes)
        ahead, applied = Signal.like(window, name="ahead"), Signal()
        advance = named(m, tick & (fetching | applying & ~pending.several), "advance")
        fetched = self._record(m, platform, ahead, advance, some, differs)
        m.d.comb += [pending.next.eq(fetched), pending.take.eq(applying & tick)]
        m.d.comb += pending.clear.eq(fetching)
        with m.If(
            self._pipeline[self._timing.decided].last & self._pipeline[self._timing.decided].step
        ):
            m.d.sync += decided.eq(1)
        with m.If(advance):
            m.d.sync += ahead.eq(ahead + 1)

        self._closing = register(m, self.end == decoder.last_neuron, "closing")
        self._last_replica = register(m, replica == decoder.replica, "last_replica")

        with m.FSM() as fsm:
            with m.State("idle"):
                m.d.sync += [replica.eq(0), again.eq(0)]
                if config.parallel:
                    m.d.sync += [low.eq(0), loading.eq(self.load), self.end.eq(decoder.last_neuron)]
                    m.d.sync += self._reach.eq(decoder.registers[Register.BLOCK_LAST])
                with m.If(self.load | self.relax):
                    m.next = "block"
            with m.State("block"), m.If(tick):
                m.d.sync += [cursor.eq(low), ahead.eq(low[shift:]), some.eq(0), decided.eq(0)]
                m.d.sync += rebuild.eq(loading & (replica >= self.built))
                if config.parallel:
                    beyond = loading | (self._reach > decoder.last_neuron)
                    m.d.sync += self.end.eq(Mux(beyond, decoder.last_neuron, self._reach))
                    with m.If(low == 0):
                        m.d.sync += [changed.eq(0), differs.eq(0)]
                m.next = "decide"
            with m.State("decide"), m.If(tick):
                m.d.comb += looking.eq(1)
                m.d.sync += cursor.eq(next_window)
                with m.If(window == end_window):
                    m.next = "wait"
            with m.State("wait"), m.If(tick & decided):
                m.next = "next"
                with m.If(some):
                    m.d.sync += changed.eq(1)
                    m.next = "fetch"
            with m.State("fetch"):
                m.d.comb += fetching.eq(1)
                m.d.sync += [cursor.eq(Cat(Const(0, shift), low[shift:] - 1)), applied.eq(0)]
                with m.If(tick):
                    m.next = "apply"
            with m.State("apply"):
                m.d.comb += applying.eq(1)
                with m.If(advance):
                    m.d.sync += cursor.eq(next_window)
                    m.d.sync += applied.eq(next_window[shift : len(cursor)] == end_window)
                    with m.If(applied):
                        m.next = "next"
            with m.State("next"), m.If(tick):
                self._move_on(m, replica, low, loading, again)
            with m.State("flush"), m.If(tick):  # the last flip reaches the state plane
                m.next = "idle"
        m.d.comb += self.busy.eq(~fsm.ongoing("idle"))
        if config.parallel:
            m.d.comb += self.stable.eq(self.busy & ~changed)
            m.d.comb += self.two_cycle.eq(self.busy & changed & again & ~differs)

        first = named(m, looking & ~loading & (cursor == 0), "first")
        self._emit(
            m,
            first_set(m, pending.flips, pending.targets, self._timing.encoder),
            flipping=applying & tick,
            looking=looking,
            replica=replica,
            cursor=cursor,
            half=rebuild,
            cue=loading,
            first=first,
            start=first & ~again,
            last=window == end_window,
        )
        return m

    def _move_on(self, m: Module, replica: Any, low: Any, loading: Any, again: Any) -> None:
        """To the next block, sweep or replica."""
        decoder, finished = self._decoder, Signal(init=1)
        m.next = "block"
        if self._config.parallel:
            closing, block_last = self._closing, decoder.registers[Register.BLOCK_LAST]
            onward = self._reach + block_last + 1
            m.d.sync += self._reach.eq(Mux(closing, block_last, onward))
            settled = self.stable | self.two_cycle | self._sweeps.at_limit
            m.d.comb += [
                self.ends.eq(closing & ~loading),
                finished.eq(closing & (loading | settled)),
            ]
            m.d.sync += [low.eq(Mux(closing, 0, self.end + 1)), again.eq(again | closing)]
        with m.If(finished):
            m.d.sync += [replica.eq(replica + 1), again.eq(0)]
            with m.If(self._last_replica):
                m.next = "flush"

    def _record(
        self, m: Module, platform: Any, ahead: Any, advance: Any, some: Any, differs: Any
    ) -> Any:
        """Stores each window's decisions, and returns the word that `advance` fetches."""
        config, timing, comparators = self._config, self._timing, self._comparators
        op, wants, depth = self._pipeline[timing.want], comparators.wants, config.window_count
        depth = 2 ** index_bits(depth)
        decisions = Table(m, "decisions", 2 * config.window, depth).prefer_block_ram(platform)
        decisions.write(op.window, Cat(wants, comparators.targets), op.step)
        with m.If(self._pipeline[timing.want + 1].step & register(m, wants.any(), "wanted")):
            m.d.sync += some.eq(1)
        if config.parallel:
            # The state of two sweeps ago returns exactly when the same neurons flip again.
            history = Table(m, "history", config.window, depth)
            before = history.read(self._pipeline[timing.want - 1].window)
            history.write(op.window, before & ~comparators.in_range | wants, op.step)
            unlike = register(m, before & comparators.in_range ^ wants, "unlike")
            with m.If(self._pipeline[timing.want + 1].step & unlike.any()):
                m.d.sync += differs.eq(1)
        return decisions.read(ahead, advance)

    def _emit(self, m: Module, chosen: tuple[Any, Any, Any], **now: Any) -> None:
        """Looks wait as long as the encoder takes over a flip, so that the two stay in order."""
        found, lane, up = chosen
        late = {}
        for name, value in now.items():
            for _ in range(self._timing.encoder):
                late[name] = Signal(len(value), name=name, reset_less=not name.endswith("ing"))
                m.d.sync += late[name].eq(value)
                value = late[name]
        flip, looking = named(m, late["flipping"] & found, "flip"), late["looking"]
        neuron = named(
            m, Mux(looking, late["cursor"], Cat(lane, late["cursor"][len(lane) :])), "neuron"
        )
        self._offer.drive(
            m,
            named(m, looking | flip, "offering"),
            neuron=neuron,
            row=neuron,
            add=flip,
            flip=flip,
            up=up,
            clear=flip & late["half"] & (neuron == 0),
            step=looking,
            **{name: late[name] for name in ("replica", "half", "cue", "first", "start", "last")},
        )
