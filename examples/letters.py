"""Store eight letters, then recall them from cues with wrong pixels, and from grey ones."""

import numpy as np

from hopfield_fpga import letters, recall, train
from hopfield_fpga.memory.pictures import plot_recall

stored = letters("HOPFIELD")
memory = train(stored)

done = recall(memory, stored.noisy(0.1))
print("from 10% wrong pixels:", *(match.label for match in done.matches if match.kind == "stored"))

# A continuous neuron can start anywhere from -1 to 1, so a doubtful pixel counts for less.
grey = 0.4 * stored.levels + np.random.default_rng(1).normal(0, 0.4, stored.levels.shape)
done = recall(memory, grey.clip(-1, 1), update="continuous")
print("from grey cues:", *(match.label for match in done.matches if match.kind == "stored"))
plot_recall(done, "letters.png")

# Try: train(stored, "hebb"). Why does Hebb's rule fail on letters that look alike?
