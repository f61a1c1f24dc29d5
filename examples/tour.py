"""Hopfield and Tank's travelling salesman. A continuous neuron is a city at a position."""

import numpy as np
from matplotlib.figure import Figure

from hopfield_fpga import Network, relax

N = 10
random = np.random.default_rng(0)
cities = random.random((N, 2))
distances = np.linalg.norm(cities[:, None] - cities, axis=2)

# With V from 0 to 1, the cost is 0.9 times the tour's length, plus (sum - 1)^2 / 2 for each
# position and each city, less V^2 / 2 for each neuron, which pushes it towards 0 or 1.
same, every = np.eye(N), np.ones((N, N))
neighbours = np.roll(same, 1, axis=1) + np.roll(same, -1, axis=1)
pairs = np.kron(same, every) + np.kron(every, same) - np.eye(N * N)
pairs += 0.9 * np.kron(neighbours, distances / distances.max())
network = Network(-pairs / 4, 1 - pairs.sum(axis=1) / 4)  # from V = (v + 1) / 2

# At a low gain every tour is faintly present. As the gain rises, one of them takes over.
starts = random.uniform(-1, 1, (8, N * N))
flow = relax(network, starts, gain=3, final_gain=40, ramp_steps=2000)

boards = flow.states.reshape(-1, N, N) > 0
tours = [b.argmax(axis=1) for b in boards if (b.sum(0) == 1).all() and (b.sum(1) == 1).all()]
lengths = [distances[tour, np.roll(tour, 1)].sum() for tour in tours]
best = tours[np.argmin(lengths)]
print(f"{len(tours)} valid tours of {len(boards)}; the shortest is {min(lengths):.3f}:", *best)

figure = Figure((4, 4))
figure.subplots().plot(*cities[np.append(best, best[0])].T, "o-")
figure.savefig("tour.png")

# Try: weigh the length by 2, then by 0.3. What is traded for what?
