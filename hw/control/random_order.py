"""A fresh order of the neurons for each sweep of each replica, with no table of it."""

from amaranth import Cat, Const, Module, Signal
from amaranth.build import Platform
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga.core.config import CoreConfig, index_bits
from hopfield_fpga.hw.datapath.operation import Stages
from hopfield_fpga.hw.datapath.ports import RANDOM_BITS
from hopfield_fpga.hw.host.ports import settings_signature
from hopfield_fpga.hw.lib.logic import Table, named, register


class RandomOrder(wiring.Component):
    """An odd stride visits every residue once, and a Gray code and a key break up its pattern.

    The order covers the network's size, rounded up to a power of two.

    Members:
        settings: the size of the network.
        at: the operation whose replica is concerned.
        random: the start, stride and key of a new order, at stage `choosing`.
        neuron, wraps: the replica's next neuron, and whether it begins a sweep, at stage `choice`.
        step: the replica moves on to that neuron.

    Latency: two cycles from `order_read`. Throughput: a replica a cycle.
    """

    def __init__(self, config: CoreConfig) -> None:
        self._config = config
        super().__init__(
            {
                "settings": In(settings_signature(config, "last_neuron")),
                "at": In(Stages(config, "order_read", "choosing", "choice")),
                "random": In(RANDOM_BITS),
                "neuron": Out(range(config.neurons)),
                "wraps": Out(1),
                "step": In(1),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m, bits, random = Module(), index_bits(self._config.neurons), self.random
        last = self.settings.last_neuron
        mask = register(m, Cat(last[n:].any() for n in range(bits)), "mask")
        layout = data.StructLayout(dict.fromkeys(("count", "walk", "stride", "key"), bits))
        orders = Table(m, "orders", layout, self._config.replicas)
        old = layout(register(m, orders.peek(self.at.order_read.replica), "old"))
        wrapping = named(m, self.at.choosing.start | (old.count == mask), "wrapping")

        new = Signal(layout, reset_less=True)
        with m.If(wrapping):
            m.d.sync += [
                new.count.eq(0),
                new.walk.eq(random),
                new.stride.eq(Cat(Const(1), random[bits + 1 :])),
                new.key.eq(random[2 * bits :]),
            ]
        with m.Else():
            m.d.sync += [
                new.eq(old),
                new.count.eq(old.count + 1),
                new.walk.eq(old.walk + old.stride),
            ]
        orders.write(self.at.choice.replica, new, self.step)
        walk = named(m, new.walk & mask, "walk")
        m.d.comb += [
            self.neuron.eq(walk ^ walk[1:] ^ new.key & mask),
            self.wraps.eq(register(m, wrapping, "wrapped")),
        ]
        return m
