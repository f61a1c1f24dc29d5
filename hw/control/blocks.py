"""Divides a parallel or hybrid sweep into blocks of neurons, and says when a replica has ended."""

from amaranth import Module, Mux, Signal
from amaranth.build import Platform
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga.core.config import CoreConfig
from hopfield_fpga.hw.control.ports import SWEEP
from hopfield_fpga.hw.host.ports import settings_signature
from hopfield_fpga.hw.lib.logic import register


class Blocks(wiring.Component):
    """Follows the parallel controller from block to block.

    The load of a cue is one block of the whole network. A core without `parallel` has only that,
    and every output is then a constant or a setting.

    Members:
        settings, sweep: from the decoder, and to the sweep counter.
        idle, load: the controller is idle, and starts a load.
        entering, flipping, leaving: it begins a block, finds flips in it, and ends it.
        differs: the flips of this sweep are not those of the sweep before.
        low, end: the block's first and last neurons.
        loading: the block is the load of a cue.
        again: this is not the replica's first sweep.
        finished: the replica ends with this block.

    Latency: `end` follows `entering` by one cycle, and `finished` by two.
    Throughput: a block every three cycles, which is more than the controller asks for.
    """

    def __init__(self, config: CoreConfig) -> None:
        self._config = config
        super().__init__(
            {
                "settings": In(settings_signature(config, "last_neuron", "block_last")),
                "sweep": Out(SWEEP),
                "idle": In(1),
                "load": In(1),
                "entering": In(1),
                "flipping": In(1),
                "leaving": In(1),
                "differs": In(1),
                "low": Out(range(config.neurons)),
                "end": Out(range(config.neurons)),
                "loading": Out(1),
                "again": Out(1),
                "finished": Out(1),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m, sweep, last_neuron = Module(), self.sweep, self.settings.last_neuron
        if not self._config.parallel:
            m.d.comb += [self.end.eq(last_neuron), self.loading.eq(1), self.finished.eq(1)]
            return m

        block_last = self.settings.block_last
        reach = Signal(range(4 * self._config.neurons), reset_less=True)  # `end`, before its limit
        closing = register(m, self.end == last_neuron, "closing")  # the block ends a sweep
        changed = Signal()  # this sweep has had a flip
        with m.If(self.idle):
            m.d.sync += [self.low.eq(0), self.end.eq(last_neuron), reach.eq(block_last)]
            m.d.sync += [self.loading.eq(self.load), self.again.eq(0)]
        with m.If(self.entering):
            m.d.sync += self.end.eq(Mux(self.loading | (reach > last_neuron), last_neuron, reach))
            with m.If(self.low == 0):
                m.d.sync += changed.eq(0)
        with m.If(self.flipping):
            m.d.sync += changed.eq(1)
        with m.If(self.leaving):
            m.d.sync += [
                self.low.eq(Mux(closing, 0, self.end + 1)),
                reach.eq(Mux(closing, block_last, reach + block_last + 1)),
                self.again.eq((self.again | closing) & ~self.finished),
            ]
        settled = sweep.stable | sweep.two_cycle | sweep.at_limit
        m.d.comb += [
            sweep.ends.eq(self.leaving & closing & ~self.loading),
            sweep.stable.eq(~self.idle & ~changed),
            sweep.two_cycle.eq(~self.idle & changed & self.again & ~self.differs),
            self.finished.eq(closing & (self.loading | settled)),
        ]
        return m
