"""The networks as a textbook states them: every field and energy is worked out from scratch."""

import numpy as np


def energy(weights, biases, state):
    return -state @ weights @ state / 2 - biases @ state


def decide(field, state, tie):
    return np.sign(field) or {"hold": state, "up": 1, "down": -1}[tie]


def relax(weights, biases, cue, block, tie="hold", limit=1000, clamp=None, cycles=True):
    """Returns the state, the status, the sweeps, and each flip's neuron and energy."""
    state, states, flips = np.array(cue), [np.array(cue)], []
    for sweep in range(1, limit + 1):
        for low in range(0, len(state), block):
            fields = weights @ state + biases
            for i in range(low, min(low + block, len(state))):
                if decide(fields[i], state[i], tie) != state[i] and not (clamp and clamp[i]):
                    state[i] *= -1
                    flips.append((i, energy(weights, biases, state)))
        states.append(state.copy())
        if (state == states[-2]).all():
            return state, "stable", sweep, flips
        if cycles and sweep > 1 and (state == states[-3]).all():
            return state, "two-cycle", sweep, flips
    return state, "limit", limit, flips


def flip_probability(rule, rise, temperature):
    """The chance of a flip that would raise the energy by `rise`."""
    odds = np.exp(-np.clip(rise / temperature, -100, 100))
    return min(1, odds) if rule == "metropolis" else odds / (1 + odds)


def anneal(weights, biases, cue, dice, rule, hot_sweeps, limit, tie="hold", clamp=None):
    """Single-flip Monte Carlo, and then descent. Returns what `relax` does.

    `dice.order()` gives a sweep's neurons, and `dice.draw(i)` a uniform number and the temperature.
    `dice.flipped()` is told of each flip.
    """
    state, flips = np.array(cue), []
    for sweep in range(1, limit + 1):
        hot, before = sweep <= hot_sweeps, len(flips)
        for i in dice.order():
            trial = state.copy()
            trial[i] *= -1
            if hot:
                uniform, temperature = dice.draw(i)
                rise = energy(weights, biases, trial) - energy(weights, biases, state)
                accepted = uniform < flip_probability(rule, rise, temperature)
            else:
                accepted = decide(weights[i] @ state + biases[i], state[i], tie) != state[i]
            if accepted and not (clamp and clamp[i]):
                state = trial
                flips.append((i, energy(weights, biases, state)))
                dice.flipped()
        if not hot and len(flips) == before:
            return state, "stable", sweep, flips
    return state, "limit", limit, flips


def random_network(rng, size, top, diagonal=False):
    upper = np.triu(rng.integers(-top, top + 1, (size, size)), 0 if diagonal else 1)
    return upper + np.triu(upper, 1).T, rng.integers(-top, top + 1, size)
