"""The annealer as the docs state it. Every field and energy is worked out from scratch."""

import math
from dataclasses import dataclass

import numpy as np
import textbook
from random_numbers import Samples, draw_seed, uniform

from hopfield_fpga import CoreConfig
from hopfield_fpga.core.timing import Timing


@dataclass(frozen=True)
class Job:
    config: CoreConfig
    seed: int = 1
    size: int = 19
    replicas: int = 3
    rule: str = "metropolis"
    hot_sweeps: int = 8
    limit: int = 14
    temperature: float = 40  # this and the next three are multiples of 1/256
    cooling: float = 1
    inertia: float = 20
    easing: float = 0.5
    together: bool = True
    clone_period: int = 2
    tie: str = "hold"
    clamp: bool = False

    def problem(self):
        """Weights, biases, cues, clamps, each lane's scale in 256ths, and the seed."""
        rng = np.random.default_rng(self.seed)
        weights, biases = textbook.random_network(rng, self.size, 7)
        cues = rng.choice([-1, 1], (self.replicas, self.size))
        clamps = (rng.random(cues.shape) < 0.3) & self.clamp
        return weights, biases, cues, clamps, rng.integers(256, size=64), draw_seed(rng)


class Replica:
    def __init__(self, cue, energy, window):
        self.state, self.best, self.best_energy = cue.copy(), cue.copy(), energy
        self.just_flipped = np.zeros(len(cue), bool)
        self.waiting = []  # neurons that are to flip
        self.looked, self.next = (
            range(0),
            range(window),
        )  # the neurons of its last look, and its next
        self.sweeps, self.changed, self.status, self.finished = 0, False, None, False
        self.score = 8 * energy  # four times the doubled energy
        self.flips = []  # each neuron, with the energy after it. A cloning is logged as "copy"


class Annealer:
    """Each round gives each replica one operation, a cycle after the replica before."""

    def __init__(self, job):
        self.job, self.timing, self.window = job, Timing(job.config), job.config.window
        self.weights, self.biases, cues, self.clamps, self.scales, seed = job.problem()
        self.samples, self.coolings = Samples(seed), []
        self.replicas = [Replica(cue, self.energy(cue), self.window) for cue in cues]
        self.begun = 0  # replica 0's hot sweeps since the last cloning

    def energy(self, state):
        return textbook.energy(self.weights, self.biases, state)

    def is_hot(self, own):
        return own.sweeps < self.job.hot_sweeps

    def run(self):
        cycle = 1
        while not all(own.finished for own in self.replicas):
            cycle += max(self.job.replicas, self.timing.loop)
            if self.begun > self.job.clone_period > 0:
                cycle, self.begun = self.clone(cycle + self.timing.settled + 1), 1
            for index, own in enumerate(self.replicas):
                if not own.finished:
                    self.operate(index, own, cycle + index)
        return [
            (r.state.tolist(), r.status, r.sweeps, r.flips, r.best.tolist(), r.best_energy)
            for r in self.replicas
        ]

    def operate(self, index, own, cycle):
        for end in (0, -1)[: min(len(own.waiting), 1 + self.job.config.two_flips)]:
            neuron = own.waiting.pop(end)
            own.state[neuron] *= -1
            own.flips.append((neuron, self.energy(own.state)))
        if not own.waiting and self.energy(own.state) < own.best_energy:
            own.best, own.best_energy = own.state.copy(), self.energy(own.state)
        if own.status:
            own.finished = True
            return
        if not own.waiting:
            if own.next.start == 0:
                own.score += 2 * self.energy(own.state) - self.forgotten(own.score)
                self.begun += index == 0 and self.is_hot(own)
            self.look(index, own, cycle)
        self.move_on(own, cycle)

    def forgotten(self, score):
        return score // 4

    def look(self, index, own, cycle):
        own.looked = own.next
        fields = self.weights @ own.state + self.biases
        for i in range(self.job.size)[own.next.start : own.next.stop]:
            if self.is_hot(own):
                flips = own.state[i] * fields[i] <= self.threshold(own, i, cycle)
            else:
                flips = textbook.decide(fields[i], own.state[i], self.job.tie) != own.state[i]
            own.just_flipped[i] = flips and not self.clamps[index, i]
            if own.just_flipped[i]:
                own.waiting.append(i)
                own.changed = True
                if not (self.job.together and self.is_hot(own)):
                    return

    def threshold(self, own, neuron, cycle):
        x, r = self.noise_and_inertia(neuron % self.window, cycle)
        return (
            self.scales[neuron % self.window] / 256 * (x - r if own.just_flipped[neuron] else x + r)
        )

    def noise_and_inertia(self, lane, cycle):
        """The lanes are renewed in turn, a few in each cycle."""
        job, timing = self.job, self.timing
        sample, turn = divmod(lane, timing.noise_refill)
        drawn = cycle + timing.field - timing.NOISE_TO_LANE
        drawn -= (drawn - turn) % timing.noise_refill
        falls = sum(due <= drawn + timing.NOISE_TO_PRODUCT for due in self.coolings)
        u = uniform(self.samples.bits(drawn, sample), job.rule)
        rise = math.log(1 / u if job.rule == "metropolis" else 1 / u - 1)  # the most that u accepts
        x = (job.temperature - falls * job.cooling) * rise / 2
        return math.floor(32 * x) / 32, job.inertia - falls * job.easing

    def move_on(self, own, cycle):
        if self.job.together and self.is_hot(own):
            if len(own.waiting) > 1 + self.job.config.two_flips:
                return
        elif own.waiting:  # the rest of the window comes next, even if that is nothing
            own.next = range(own.waiting[0] + 1, own.looked.stop)
            return
        own.next = range(own.looked.stop, own.looked.stop + self.window)
        if own.next.start >= self.job.size:
            self.end_sweep(own, cycle)

    def end_sweep(self, own, cycle):
        if self.is_hot(own):
            self.coolings.append(cycle + self.timing.decided)
        elif not own.changed:
            own.status = "stable"
        own.sweeps, own.next, own.changed = own.sweeps + 1, range(self.window), False
        if own.sweeps == self.job.limit and not own.status:
            own.status = "limit"

    def pick(self, scores):
        """The replica that is copied, and the one that it replaces."""
        return self.replicas[np.argmin(scores)], self.replicas[np.argmax(scores)]

    def clone(self, cycle):
        """Returns the cycle in which the next round starts."""
        if any(own.status or not self.is_hot(own) for own in self.replicas):
            return cycle
        best, worst = self.pick([own.score for own in self.replicas])
        worst.state, worst.waiting = best.state.copy(), list(best.waiting)
        worst.score, worst.looked = best.score, best.looked
        worst.flips.append(("copy", self.energy(worst.state)))
        cycle += 2 * math.ceil(self.job.size / self.window)
        self.move_on(worst, cycle)
        return cycle + self.timing.loop
