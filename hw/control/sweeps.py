"""Counts each replica's sweeps, and says when and how its run ends."""

from amaranth import Cat, Module, Mux
from amaranth.build import Platform
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga.core.config import CoreConfig
from hopfield_fpga.hw.control.ports import SWEEP
from hopfield_fpga.hw.datapath.operation import Stages
from hopfield_fpga.hw.host.ports import settings_signature
from hopfield_fpga.hw.lib.logic import Table, any_of, named, register

STATUS_BITS = 2  # stable, then two-cycle


class Sweeps(wiring.Component):
    """An operation with `start` sets its replica's count to zero, and the end of a sweep adds one.

    Members:
        settings: the limit, and the number of hot sweeps.
        at: the operation as its replica's count is read, and as it is written.
        controllers: one for each controller that sweeps. Those that are idle hold theirs low.
        count, status: the replica's sweeps so far, and how the last of them ended.

    Latency: one cycle from `count_read` to the controllers, or three in a deep pipeline.
    Throughput: a replica a cycle.
    """

    def __init__(self, config: CoreConfig, controllers: int) -> None:
        self._config = config
        super().__init__(
            {
                "settings": In(settings_signature(config, "sweep_limit", "hot_sweeps")),
                "at": In(Stages(config, "count_read", "choice")),
                "controllers": In(SWEEP).array(controllers),
                "count": Out(config.sweep_bits),
                "status": Out(STATUS_BITS),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m, config, settings, op = Module(), self._config, self.settings, self.at.choice
        table = Table(m, "progress", config.sweep_bits + STATUS_BITS, config.replicas)
        entry = table.peek(self.at.count_read.replica)
        m.d.comb += Cat(self.count, self.status).eq(register(m, entry, "entry", config.deep))
        done = register(m, (self.count + 1)[: config.sweep_bits], "done", config.deep)

        at_limit = register(m, done >= settings.sweep_limit, "at_limit")
        m.d.comb += [controller.at_limit.eq(at_limit) for controller in self.controllers]
        if config.noise or config.continuous:
            first_hot = register(m, settings.hot_sweeps.any(), "first_hot")
            still_hot = register(m, done < settings.hot_sweeps, "still_hot")
            next_hot = named(m, Mux(op.start, first_hot, still_hot), "next_hot")
            m.d.comb += [controller.next_hot.eq(next_hot) for controller in self.controllers]

        ends = any_of(controller.ends for controller in self.controllers)
        stable = any_of(controller.stable for controller in self.controllers)
        two_cycle = any_of(controller.two_cycle for controller in self.controllers)
        count = Mux(op.start, 0, register(m, done, "new_count"))
        table.write(op.replica, Cat(count, stable, two_cycle), op.start | ends)
        return m
