"""One RUN command: load the cues, give a rule its registers, and let the pipeline drain."""

from functools import cache

import numpy as np

from hopfield_fpga import protocol
from hopfield_fpga.core.activation import level_edges
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.golden_model import monitor
from hopfield_fpga.golden_model.commands.running import running_registers
from hopfield_fpga.golden_model.cpu.sparse_rows import SparseRows
from hopfield_fpga.golden_model.cpu.vectors import Array
from hopfield_fpga.golden_model.machine import Machine, Run
from hopfield_fpga.golden_model.rules.annealer import Annealer
from hopfield_fpga.golden_model.rules.continuous import Continuous
from hopfield_fpga.golden_model.rules.learning import Learning, erase, learn
from hopfield_fpga.golden_model.rules.noise import Noise
from hopfield_fpga.golden_model.rules.order import Order
from hopfield_fpga.golden_model.rules.parallel import Parallel
from hopfield_fpga.golden_model.rules.sequential import CURSOR, Sequential
from hopfield_fpga.golden_model.timetable.annealer import run_annealer
from hopfield_fpga.golden_model.timetable.continuous import run_continuous
from hopfield_fpga.golden_model.timetable.learning import learning_slots
from hopfield_fpga.golden_model.timetable.noise import NoiseStream
from hopfield_fpga.golden_model.timetable.parallel import load_cues, run_parallel
from hopfield_fpga.golden_model.timetable.sequential import run_sequential
from hopfield_fpga.golden_model.timetable.slots import Timetable, run_cycles
from hopfield_fpga.protocol import Mode, Register, Update

SEQUENTIAL = (Update.SEQUENTIAL, Update.RANDOM)
NOISY = (*SEQUENTIAL, Update.ANNEAL)


class Sequencer:
    """Each rule's method starts in a given slot, and returns the slot by which it is done."""

    def __init__(self, timing: Timing, machine: Machine, registers: dict[Register, int]) -> None:
        self._config, self._timing = timing.config, timing
        self._machine, self._registers = machine, registers
        self.valid_replicas = 0  # the sums of this many match their states; the rest are stale
        self.valid_outputs = False  # replica 0's sums match the continuous outputs
        self._sparse: SparseRows | None = None  # made when the annealer first needs it

    def invalidate(self) -> None:
        """Makes the next run recompute the sums."""
        self.valid_replicas, self.valid_outputs, self._sparse = 0, False, None

    def execute(self, mode: Mode) -> int:
        """Returns the cycles that the run takes."""
        machine, run = self._machine, self._shared_settings(mode)
        independent = bool(mode.independent) and self._config.noise and mode.update != Update.ANNEAL
        time = Timetable.of(self._timing, run.neurons, independent)
        monitor.begin_run(machine)
        slot = 0
        if run.from_cues:
            slot = load_cues(machine, run, self.valid_replicas, _flags(run), time)
            machine.just_flipped[: run.replicas] = 0
        self.valid_replicas = max(self.valid_replicas, run.replicas)

        if mode.update in SEQUENTIAL:
            slot = self._sequential(mode, run, time, slot)
        elif mode.update == Update.ANNEAL:
            slot = self._anneal(mode, run, time, slot)
        elif mode.update == Update.BLOCKS:
            slot = self._parallel(run, time, slot)
        elif mode.update == Update.CONTINUOUS:
            slot = self._continuous(mode, run, time)
        else:
            slot = self._learning(mode, run, time, slot)
        self.valid_outputs = mode.update == Update.CONTINUOUS
        return run_cycles(self._timing, time, slot)

    def _shared_settings(self, mode: Mode) -> Run:
        registers, replicas = self._registers, mode.last_replica + 1
        noisy, continuous = mode.update in NOISY, mode.update == Update.CONTINUOUS
        can_resume = self.valid_replicas >= replicas and mode.update not in protocol.LEARNING
        can_be_hot = continuous or (noisy and self._config.noise)
        return Run(
            neurons=registers[Register.LAST_NEURON] + 1,
            replicas=replicas,
            tie=mode.tie,
            sweep_limit=registers[Register.SWEEP_LIMIT],
            hot_sweeps=registers[Register.HOT_SWEEPS] if can_be_hot else 0,
            from_cues=not continuous and not (mode.resume and can_resume),
            keeps_best=noisy,
            trace_sweeps=bool(mode.trace_sweeps),
            trace_skip=registers[Register.TRACE_SKIP],
        )

    def _sequential(self, mode: Mode, run: Run, time: Timetable, slot: int) -> int:
        order = Order.of(self._config, run.neurons, random=mode.update == Update.RANDOM)
        rule = Sequential(order, cursors=np.zeros(run.replicas, CURSOR))
        stream = self._noise_stream(mode, easing=0)
        with running_registers(self._machine, self._registers):
            return run_sequential(self._machine, run, rule, stream, time, slot)

    def _anneal(self, mode: Mode, run: Run, time: Timetable, slot: int) -> int:
        registers = self._registers
        together, period = bool(registers[Register.TOGETHER]), registers[Register.CLONE_PERIOD]
        self._sparse = self._sparse or SparseRows.of(self._machine.weights, run.neurons)
        rule = Annealer.of(self._config, run.replicas, together, period, self._sparse)
        stream = self._noise_stream(mode, registers[Register.EASING])
        with running_registers(self._machine, registers):
            return run_annealer(self._machine, run, rule, stream, time, slot)

    def _noise_stream(self, mode: Mode, easing: int) -> NoiseStream:
        cooling = self._registers[Register.COOLING]
        noise = Noise(mode.metropolis, cooling, easing, self._config.sweep_bits)
        return NoiseStream.of(self._timing, noise)

    def _parallel(self, run: Run, time: Timetable, slot: int) -> int:
        rule = Parallel(block=self._registers[Register.BLOCK_LAST] + 1, flipped=_flags(run))
        return run_parallel(self._machine, run, rule, time, slot)

    def _continuous(self, mode: Mode, run: Run, time: Timetable) -> int:
        config, registers, scalars = self._config, self._registers, self._machine.scalars[0]
        rule = Continuous(
            levels=config.levels,
            edges=_edges(config.levels),
            narrowing=registers[Register.NARROWING],
            tolerance=registers[Register.TOLERANCE],
            field_bits=config.field_bits,
            potential_bits=config.potential_bits,
            sweep_bits=config.sweep_bits,
        )
        resume = bool(mode.resume) and self.valid_outputs
        scalars["spread"] = registers[Register.SPREAD]
        slot = run_continuous(self._machine, run, rule, time, resume)
        registers[Register.SPREAD] = int(scalars["spread"])
        self.valid_replicas = 0  # the sums are now those of outputs, not of states
        return slot

    def _learning(self, mode: Mode, run: Run, time: Timetable, slot: int) -> int:
        if mode.update == Update.ERASE:
            erase(self._machine, run)
            corrected = True
        else:
            rule = Learning(
                error_driven=mode.update == Update.ERROR_DRIVEN,
                margin=self._registers[Register.MARGIN],
                rate=self._registers[Register.RATE],
                weight_max=self._config.weight_max,
                wrong=_flags(run),
            )
            corrected = learn(self._machine, run, rule)
        self._machine.scalars[0]["learned"] = corrected
        self.valid_replicas = 0
        return slot + learning_slots(self._timing, time, run.neurons, corrected)


def _flags(run: Run) -> Array:
    return np.zeros(run.neurons, np.bool_)


@cache
def _edges(levels: int) -> Array:
    return np.array(level_edges(levels), np.int64)
