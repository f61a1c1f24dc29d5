"""A Boltzmann machine learns three-bit parity, but only if it has hidden neurons.

Each bit of the examples is fair, and each pair is uncorrelated. Weights between the visible
neurons see nothing else, so they have nothing to learn.
"""

from hopfield_fpga import learn_distribution, sample

even = [[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]

for hidden in (0, 4):
    machine = learn_distribution(even, hidden)
    dreams = sample(machine.network, 200, thinning=30).pooled[:, :3] > 0
    share = (dreams.sum(axis=1) % 2 == 0).mean()
    print(f"{hidden} hidden neurons: {share:.0%} of the samples have even parity")

# Try: how few hidden neurons are enough? Clamp two bits, and the machine computes their XOR.
