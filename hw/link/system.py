"""Everything on a board except its pins and PLL: the core, its reset, and what commands it."""

from fractions import Fraction
from typing import Any

from amaranth import Cat, Module, ResetInserter, Signal
from amaranth.lib import wiring
from amaranth.lib.cdc import FFSynchronizer
from amaranth.lib.wiring import In, Out

from hopfield_fpga.core.config import CoreConfig, index_bits
from hopfield_fpga.core.network import Quantised
from hopfield_fpga.hw.core import Core
from hopfield_fpga.hw.link.link import Link
from hopfield_fpga.hw.link.player import LEDS, Player
from hopfield_fpga.link.frames import Buffers

RESET_SECONDS = 10e-6  # iCE40 block RAM reads zero for about 3 us after configuration


class System(wiring.Component):
    """A core behind the serial link, or under a `player` that takes the link's place.

    With the link, LED 0 shows that a host has connected, and LED 1 that the core is running.
    While `idle` is high only a frame can change anything, so a simulator may sleep.
    """

    def __init__(
        self,
        config: CoreConfig,
        clocks_per_bit: Fraction,
        network: Quantised | None = None,
        player: Player | None = None,
    ) -> None:
        self.config = config
        self.clocks_per_bit = clocks_per_bit
        self.network = network
        self.player = player
        super().__init__(
            {
                "locked": In(1),
                "rx": In(1, init=1),
                "tx": Out(1, init=1),
                "leds": Out(LEDS),
                "idle": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        clock_hz = round(self.config.clock_mhz * 1e6)
        unlocked, restart, resetting = Signal(init=1), Signal(), Signal(init=1)
        m.submodules.lock = FFSynchronizer(~self.locked, unlocked, init=1)

        timer = Signal(index_bits(round(RESET_SECONDS * clock_hz)) + 1)
        with m.If(unlocked | restart):
            m.d.sync += timer.eq(0)
        with m.Elif(~timer[-1]):
            m.d.sync += timer.eq(timer + 1)
        m.d.sync += resetting.eq(~timer[-1])

        core = Core(self.config, self.network)
        m.submodules.core = ResetInserter(resetting)(core)
        host = self.player or Link(Buffers.of(self.config), self.clocks_per_bit, clock_hz)
        wiring.connect(m, host.command, core.command)
        wiring.connect(m, core.reply, host.reply)
        if self.player:
            m.submodules.player = ResetInserter(resetting)(host)
            m.d.comb += [self.leds.eq(host.leds), self.tx.eq(1)]
        else:
            m.submodules.link = ResetInserter(unlocked)(host)
            m.d.sync += self.leds.eq(Cat(host.connected, core.running))
            m.d.comb += [
                host.rx.eq(self.rx),
                self.tx.eq(host.tx),
                host.core_busy.eq(core.busy),
                restart.eq(host.restart),
                self.idle.eq(host.idle),
                host.resetting.eq(~timer[-1]),
            ]
        return m
