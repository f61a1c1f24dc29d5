"""Place N rooks so that none attacks another. A neuron at +1 is a rook on its square."""

import numpy as np

from hopfield_fpga import CoreConfig, Device, Network

N = 8

# With x = 1 for a rook and 0 for none, the cost is 2 for each pair in a line and -1 for each rook.
same, other = np.eye(N), 1 - np.eye(N)
pairs = 2 * (np.kron(same, other) + np.kron(other, same))
# Putting x = (s + 1) / 2 turns that cost into the energy -s'Ws / 2 - b's.
network = Network(-pairs / 4, 1 / 2 - pairs.sum(axis=1) / 4)

device = Device(CoreConfig(neurons=N * N))
device.load(network)
results = device.recall(np.random.default_rng(0).choice([-1, 1], N * N))

for row in results.states[0].reshape(N, N):
    print(*np.where(row > 0, "R", "."))
print(results.cost)

# Try: other starts. Why is every stable state a full board? Is that still so for queens?
