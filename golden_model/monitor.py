"""What is recorded beside the dynamics: counts, the best state, the trace and the events."""

from hopfield_fpga.golden_model.cpu.compiler import compiled
from hopfield_fpga.golden_model.cpu.vectors import copy
from hopfield_fpga.golden_model.machine import Machine, Run
from hopfield_fpga.protocol import Status

LIMIT, STABLE, TWO_CYCLE = int(Status.LIMIT), int(Status.STABLE), int(Status.TWO_CYCLE)


def begin_run(machine: Machine) -> None:
    scalars = machine.scalars[0]
    for name in ("learned", "trace_length", "trace_wait", "events", "timed_events"):
        scalars[name] = 0


@compiled
def begin_replica(machine: Machine, run: Run, replica: int) -> None:
    own = machine.replicas[replica]
    own.flips = own.sweeps = 0
    if run.from_cues:
        own.best_energy, own.at_best = own.energy, True
    if not run.trace_sweeps:
        _trace(machine, run, replica, 0)


@compiled
def begin_sweep(machine: Machine, run: Run, replica: int, first_neuron: int) -> None:
    if run.trace_sweeps:
        _trace(machine, run, replica, first_neuron)


@compiled
def end_sweep(machine: Machine, run: Run, replica: int, stable: bool, two_cycle: bool) -> bool:
    """Counts a sweep, and says whether the replica has finished."""
    own = machine.replicas[replica]
    own.sweeps += 1
    own.status = STABLE if stable else TWO_CYCLE if two_cycle else LIMIT
    return stable or two_cycle or own.sweeps >= run.sweep_limit


@compiled
def note_move(
    machine: Machine, run: Run, replica: int, neuron: int, step: int, field: int, loading: bool
) -> None:
    """Records a move that has just been made. `field` is the neuron's, after it."""
    own = machine.replicas[replica]
    if loading or not run.keeps_best or own.energy < own.best_energy:
        own.best_energy, own.at_best = own.energy, True
    elif own.at_best:
        leave_best(machine, run, replica)
        machine.best_states[replica, neuron] *= -1  # as it was before this move

    if not loading:
        own.flips += 1
        if not run.trace_sweeps:
            _trace(machine, run, replica, neuron)
    note_event(machine, run, replica, neuron, step, field, loading)


@compiled
def judge(machine: Machine, replica: int) -> None:
    """Takes the present state as the replica's best, if it is lower than any before."""
    own = machine.replicas[replica]
    if own.energy < own.best_energy:
        own.best_energy, own.at_best = own.energy, True


@compiled
def leave_best(machine: Machine, run: Run, replica: int) -> None:
    """The best state is stored only when the replica is about to leave it."""
    own = machine.replicas[replica]
    if own.at_best:
        own.at_best = False
        copy(machine.best_states[replica], machine.states[replica], run.neurons)


@compiled
def note_event(
    machine: Machine, run: Run, replica: int, neuron: int, step: int, field: int, loading: bool
) -> None:
    own, scalars = machine.replicas[replica], machine.scalars[0]
    if scalars.events < len(machine.events):
        event = machine.events[scalars.events]
        event.replica, event.neuron, event.step = replica, neuron, step
        event.cue, event.field, event.energy = loading, field, own.energy
        copy(machine.event_sums[scalars.events], machine.sums[replica], run.neurons)
        scalars.events += 1


@compiled
def _trace(machine: Machine, run: Run, replica: int, neuron: int) -> None:
    """Only replica 0 is traced, and only until the trace is full."""
    scalars = machine.scalars[0]
    if replica > 0 or scalars.trace_length == len(machine.trace):
        return
    if scalars.trace_wait:
        scalars.trace_wait -= 1
    else:
        machine.trace[scalars.trace_length, 0] = neuron
        machine.trace[scalars.trace_length, 1] = machine.replicas[0].energy
        scalars.trace_length += 1
        scalars.trace_wait = run.trace_skip
