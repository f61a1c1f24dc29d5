"""Decide first, then apply: cue loads, and parallel and hybrid updates, one replica at a time."""

from hopfield_fpga.golden_model.datapath import move, wants_cold
from hopfield_fpga.golden_model.machine import Machine, Run, compiled, ticks
from hopfield_fpga.golden_model.monitor import end_sweep, note_start, note_sweep


@compiled
def step(m: Machine, run: Run, start: int, loading: bool) -> int:
    """Loads the cues or relaxes from tick `start`, and returns the tick that sees it done."""
    tick = start + 1
    block = run.neurons if loading else run.block
    for replica in range(run.active):
        rebuild = loading and replica >= run.built
        if not loading:
            note_start(m, run, replica)
        finished = False
        while not finished:
            changed, repeated = False, m.replicas[replica].sweeps > 0
            if not loading:
                note_sweep(m, run, replica, 0)
            for low in range(0, run.neurons, block):
                high = min(low + block, run.neurons)
                some = False
                for neuron in range(low, high):
                    if loading:
                        want = rebuild or m.states[replica, neuron] != m.cues[replica, neuron]
                    else:
                        want = wants_cold(m, run, replica, neuron)
                    # The state of two sweeps ago returns exactly when the same neurons flip again.
                    repeated &= want == m.wants[neuron]
                    m.wants[neuron] = want
                    some |= want
                looks = (high - 1) // run.window - low // run.window + 1
                tick += looks + ticks(run, run.encoder + run.decided + run.lag + 2) + 1
                if some:
                    tick = _apply(m, run, tick + 2, replica, low, high, loading, rebuild)
                tick += 1
                changed |= some
            finished = loading or end_sweep(m, run, replica, changed, repeated)
    return tick + 1


@compiled
def _apply(
    m: Machine, run: Run, tick: int, replica: int, low: int, high: int, cue: bool, rebuild: bool
) -> int:
    """One tick for each flip, and one for each window that has none."""
    if rebuild:
        m.replicas[replica].energy = 0
        for lane in range(m.sums.shape[1]):
            m.sums[replica, lane] = 0
    for base in range(low & -run.window, high, run.window):
        opened = tick
        for neuron in range(max(base, low), min(base + run.window, high)):
            if m.wants[neuron]:
                change = m.cues[replica, neuron] if rebuild else -2 * m.states[replica, neuron]
                move(m, run, tick * run.pace + run.encoder + 1, replica, neuron, change, cue, False)
                tick += 1
        tick = max(tick, opened + 1)
    return tick
