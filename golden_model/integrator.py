"""The continuous network: Euler steps of the potentials, with outputs that move a level a step."""

from hopfield_fpga.core.activation import EDGE_FRACTION_BITS, RATE_BITS
from hopfield_fpga.golden_model.datapath import field, move
from hopfield_fpga.golden_model.machine import Machine, Run, compiled, ticks
from hopfield_fpga.golden_model.monitor import end_sweep, note_start, note_sweep


@compiled
def integrate(m: Machine, run: Run) -> int:
    """Runs replica 0 from tick 0, and returns the tick that sees it done."""
    tick, scalars = 1, m.scalars[0]
    if run.fresh:  # outputs start at zero, and walk to where the potentials put them
        m.replicas[0].energy = 0
        for lane in range(m.sums.shape[1]):
            m.sums[0, lane] = 0
        for neuron in range(run.neurons):
            m.circuit[neuron].level = 0
        for _ in range(run.levels):
            tick, _ = _step(m, run, tick, True)
    note_start(m, run, 0)
    finished = False
    while not finished:
        ramping = m.replicas[0].sweeps < run.hot_sweeps
        note_sweep(m, run, 0, 0)
        tick, moving = _step(m, run, tick, False)
        if ramping and scalars.spread >= run.narrowing:
            scalars.spread -= run.narrowing
        finished = end_sweep(m, run, 0, moving or ramping, False)
    return tick


@compiled
def _step(m: Machine, run: Run, tick: int, frozen: bool) -> tuple[int, bool]:
    """Every neuron integrates from the same outputs, and then the outputs move."""
    spread, top = m.scalars[0].spread >> run.sweep_bits, 2 ** (run.potential_bits - 1)
    moves, moving = 0, False
    for neuron in range(run.neurons):
        own = m.circuit[neuron]
        if not frozen:
            goal = field(m, 0, neuron) << run.potential_bits >> run.field_bits
            change = own.drive * goal - own.leak * own.potential + 2 ** (RATE_BITS - 1) >> RATE_BITS
            own.potential = max(-top, min(top - 1, own.potential + change))
            moving |= abs(change) > run.tolerance
        place, potential = own.level + run.levels, own.potential << EDGE_FRACTION_BITS
        rises = own.level < run.levels and potential > spread * m.edges[place]
        falls = own.level > -run.levels and potential < spread * m.edges[place - 1]
        own.step = int(rises) - int(falls)
        moves += own.step != 0
    tick += 1 + run.neurons + ticks(run, run.integrated + run.lag + 2) + (moves > 0)
    for neuron in range(run.neurons):
        own = m.circuit[neuron]
        if own.step:
            move(m, run, tick * run.pace + 1, 0, neuron, own.step, frozen, False)
            own.level += own.step
            tick += 1
    return tick + 1, moving or moves > 0
