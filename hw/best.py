"""Keeps each replica's lowest-energy state, without ever copying a whole one."""

from typing import Any

from amaranth import Elaboratable, Module, Mux, Signal, signed

from hopfield_fpga.core.config import CoreConfig, index_bits
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.fields import Fields
from hopfield_fpga.hw.lib.logic import Table, one_hot, register
from hopfield_fpga.hw.pipeline import Pipeline, plane_depth


class Best(Elaboratable):
    """A window is saved just before its first flip since the best, and a new best drops all saves.

    Outside a scan the best simply follows the state. `states` is at stage `settled`.
    """

    def __init__(
        self, config: CoreConfig, pipeline: Pipeline, window: Fields, energy: Any, loaded: Any
    ) -> None:
        self._config, self._pipeline, self._window = config, pipeline, window
        self._energy, self._loaded = energy, loaded
        self.energy = Signal(signed(config.energy_bits), reset_less=True)
        self.states = Signal(config.window)

    def elaborate(self, platform: Any) -> Module:
        m, config, timing = Module(), self._config, Timing(self._config)
        windows = 2 ** index_bits(config.window_count)
        energies = Table(m, "energies", signed(config.energy_bits), config.replicas)
        flags = Table(m, "saved_windows", windows, config.replicas)
        plane = Table(m, "best_plane", config.window, plane_depth(config))

        op = self._pipeline[timing.energy]
        best, saves = energies.peek(op.replica), flags.peek(op.replica)
        m.d.sync += self.energy.eq(best)
        lower = register(m, self._energy < best, "lower")
        saved = register(m, saves.bit_select(op.window, 1), "saved")
        saves = register(m, saves | one_hot(op.window, windows), "saves")

        op = self._pipeline[timing.energy + 1]
        improved = Signal()
        m.d.comb += improved.eq(op.start & self._loaded | op.flip & (lower | ~op.scan))
        energies.write(op.replica, register(m, self._energy, "energy"), improved)
        flags.write(op.replica, Mux(improved, 0, saves), improved | op.flip)
        window = self._window
        before = register(
            m, window.states ^ window.flipped, "before", timing.energy + 1 - timing.field
        )
        plane.write(op.address, before, op.flip & ~saved)
        kept = plane.read(self._pipeline[timing.energy].address)
        m.d.comb += self.states.eq(register(m, Mux(saved, kept, before), "best_states"))
        return m
