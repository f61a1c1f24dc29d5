"""The bench's inputs, cycle by cycle. They follow the model alone, never the hardware."""

import random
from collections import deque
from collections.abc import Iterator

from hopfield_fpga.golden_model.ports import Inputs, Ports
from hopfield_fpga.sim.stimulus import Scene, Stimulus


def traffic(model: Ports, seed: int, cycles: int) -> Iterator[Inputs]:
    """The tour, then random jobs up to `cycles`. The model is clocked after each is taken."""
    stimulus, rng, done = Stimulus(model.core, seed), random.Random(seed), 0
    scenes = stimulus.tour()
    while True:
        for scene in scenes:
            for inputs in _stalled(scene, model, rng):
                yield inputs
                model.clock(inputs)
                done += 1
        if done >= cycles:
            return
        scenes = stimulus.encore()


def _stalled(scene: Scene, model: Ports, rng: random.Random) -> Iterator[Inputs]:
    """Sends the words with random stalls on both streams, until the core is idle again."""
    words = deque(scene.words.tolist())
    eagerness = rng.choice([1.0, 0.9, 0.5]) if len(words) < 2000 else 0.98
    offering, cycle = False, 0
    while words or model.outputs["busy"] or scene.reset_after is not None:
        offering = bool(words) and (offering or rng.random() < eagerness)
        reset = cycle == scene.reset_after
        data = words[0] if offering else rng.getrandbits(32)
        inputs = Inputs(int(reset), int(offering), data, int(rng.random() < eagerness))
        if offering and model.outputs["command_ready"]:
            words.popleft()
            offering = False
        yield inputs
        if reset:
            return
        cycle += 1
