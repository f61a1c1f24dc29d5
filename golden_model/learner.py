"""On-chip learning: a saturating Hebb step on the rows and columns of the neurons to correct."""

from hopfield_fpga.golden_model.datapath import wants_hot
from hopfield_fpga.golden_model.machine import Machine, Run, compiled, ticks
from hopfield_fpga.protocol import Update

ERROR_DRIVEN, ERASE = int(Update.ERROR_DRIVEN), int(Update.ERASE)


@compiled
def learn(m: Machine, run: Run, start: int) -> int:
    """Presents replica 0's state from tick `start`, and returns the tick that sees it done."""
    pattern, wrong = m.states[0], m.wants
    some = False
    for neuron in range(run.neurons):
        wrong[neuron] = run.update != ERROR_DRIVEN or wants_hot(m, 0, neuron, run.margin)
        some |= wrong[neuron]
    m.scalars[0].learned = some
    windows = (run.neurons - 1) // run.window + 1
    # Unless the accumulators are a ring, an operation takes only its window's beat.
    pace, lag = (run.pace, run.lag) if run.ring else (1, 0)
    steps = windows - (run.want + lag + 2) // -pace + 1 + some * run.neurons * (windows + 1)
    if not some:
        return start + ticks(run, steps * pace)

    for i in range(run.neurons):
        row = m.weights[i]
        for j in range(run.neurons):
            if run.update == ERASE:
                row[j] = 0
            elif i != j and (wrong[i] or wrong[j]):
                moved = row[j] + run.rate * pattern[i] * pattern[j]
                row[j] = max(-run.weight_max, min(run.weight_max, moved))
    return start + ticks(run, steps * pace)
