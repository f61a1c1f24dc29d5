"""The books kept beside the dynamics: flips, sweeps, the best state and the trace."""

from hopfield_fpga.golden_model.machine import Machine, Run, compiled
from hopfield_fpga.protocol import Status

LIMIT, STABLE, TWO_CYCLE = int(Status.LIMIT), int(Status.STABLE), int(Status.TWO_CYCLE)


@compiled
def note_start(m: Machine, run: Run, replica: int) -> None:
    own = m.replicas[replica]
    own.flips = own.sweeps = 0
    if run.load:
        own.best_energy, own.at_best = own.energy, 1
    if not run.trace_sweeps:
        _trace(m, run, replica, 0)


@compiled
def note_sweep(m: Machine, run: Run, replica: int, neuron: int) -> None:
    if run.trace_sweeps:
        _trace(m, run, replica, neuron)


@compiled
def note_flip(
    m: Machine,
    run: Run,
    cycle: int,
    replica: int,
    neuron: int,
    step: int,
    field: int,
    cue: bool,
    scan: bool,
) -> None:
    """Called with the energy after the flip, and the state before it."""
    own = m.replicas[replica]
    if not scan or own.energy < own.best_energy:
        own.best_energy, own.at_best = own.energy, 1
    elif own.at_best:
        own.at_best = 0
        best, state = m.best_states[replica], m.states[replica]
        for index in range(run.neurons):
            best[index] = state[index]
    if not cue:
        own.flips += 1
        if not run.trace_sweeps:
            _trace(m, run, replica, neuron)
    scalars = m.scalars[0]
    if scalars.events < len(m.events):
        for lane in range(run.neurons):
            m.event_sums[scalars.events, lane] = m.sums[replica, lane]
        event = m.events[scalars.events]
        event.cycle, event.replica, event.neuron, event.step = cycle, replica, neuron, step
        event.cue, event.field, event.energy = cue, field, own.energy
        scalars.events += 1


@compiled
def end_sweep(m: Machine, run: Run, replica: int, changed: bool, repeated: bool) -> bool:
    """Counts a sweep, and says whether the replica has finished."""
    own = m.replicas[replica]
    own.sweeps += 1
    own.status = STABLE if not changed else TWO_CYCLE if repeated else LIMIT
    return own.status != LIMIT or own.sweeps >= run.sweep_limit


@compiled
def _trace(m: Machine, run: Run, replica: int, neuron: int) -> None:
    scalars = m.scalars[0]
    if replica or scalars.trace_length == len(m.trace):
        return
    if scalars.trace_wait:
        scalars.trace_wait -= 1
    else:
        m.trace[scalars.trace_length, 0] = neuron
        m.trace[scalars.trace_length, 1] = m.replicas[0].energy
        scalars.trace_length += 1
        scalars.trace_wait = run.trace_skip
