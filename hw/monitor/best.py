"""Keeps each replica's state of lowest energy, without ever copying a whole one."""

from amaranth import Module, Mux, signed
from amaranth.build import Platform
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga.core.config import CoreConfig, index_bits
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.datapath.operation import Stages, vector_depth
from hopfield_fpga.hw.datapath.ports import window_signature
from hopfield_fpga.hw.lib.logic import Table, gated, named, one_hot, output_register, register


class Best(wiring.Component):
    """A window is saved just before its first flip since the best, and a new best drops all saves.

    Outside a sequential run the best simply follows the state. The annealer's states change as
    soon as it has decided, so it saves every window that it looks at.

    Members:
        at, window: the operation, and its window at stage `field`.
        new_energy: its replica's, at stage `energy`.
        loaded: the run began with a cue, so the best of earlier runs is forgotten.
        best_energy: its replica's lowest so far, at stage `ranked`.
        best_states: its window of the state with that energy, at stage `settled`.

    Latency: two cycles from `new_energy` to `best_states`.
    Throughput: an operation a cycle. One replica's sequential flips must be two cycles apart.
    """

    def __init__(self, config: CoreConfig) -> None:
        self._config = config
        super().__init__(
            {
                "at": In(Stages(config, "energy", "ranked")),
                "window": In(window_signature(config)),
                "new_energy": In(signed(config.energy_bits)),
                "loaded": In(1),
                "best_energy": Out(signed(config.energy_bits)),
                "best_states": Out(config.window),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m, config, timing = Module(), self._config, Timing(self._config)
        windows = 2 ** index_bits(config.window_count)
        energies = Table(m, "energies", signed(config.energy_bits), config.replicas)
        flags = Table(m, "saved_windows", windows, config.replicas)
        saved_states = Table(m, "saved_states", config.window, vector_depth(config))

        op = self.at.energy
        best, saves = energies.peek(op.replica), flags.peek(op.replica)
        m.d.sync += output_register(m, self.best_energy).eq(best)
        lower = register(m, self.new_energy < best, "lower")
        saved = register(m, saves.bit_select(op.window_index, 1), "saved")
        saves = register(m, saves | one_hot(op.window_index, windows), "saves")

        op = self.at.ranked
        improved = op.start & self.loaded | op.flip & (lower | ~op.sequential)
        if config.annealer:
            improved |= op.judge & lower
        improved = named(m, improved, "improved")
        energies.write(op.replica, register(m, self.new_energy, "late_energy"), improved)
        saving, left = op.flip, 0  # `left` is the saves that a new best leaves
        if config.annealer:
            saving |= op.judge | op.save
            left = gated(op.judge, one_hot(op.window_index, windows))
        flags.write(op.replica, Mux(improved, left, saves), improved | saving)
        before = self.window.states ^ self.window.flipped
        before = register(m, before, "before", timing.ranked - timing.field)
        due = saving & ~saved
        saved_states.write(op.address, before, due | op.judge & lower if config.annealer else due)
        kept = saved_states.read(self.at.energy.address)
        m.d.sync += output_register(m, self.best_states).eq(Mux(saved, kept, before))
        return m
