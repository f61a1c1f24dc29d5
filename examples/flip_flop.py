"""Two neurons that inhibit each other make a flip-flop: (1, -1) and (-1, 1) are stable.

What happens from (1, 1) depends on who moves when.
"""

from hopfield_fpga import CoreConfig, Device, relax
from hopfield_fpga.continuous.plots import plot_trajectories

weights = [[0, -1], [-1, 0]]

device = Device(CoreConfig(neurons=2))
device.load(weights)

# One at a time, the first neuron gives way. Together, both give way, again and again.
for update in ("sequential", "parallel"):
    results = device.recall([1, 1], update=update)
    print(f"{update}: {results.statuses[0]} at {results.states[0]}")

# In the analogue circuit, the neuron that starts a little lower loses.
flow = relax(weights, potentials=[1.0, 0.8], gain=4, record=1)
print(f"continuous: {flow.statuses[0]} at {flow.states[0]}")
plot_trajectories(flow.trajectories).savefig("flip_flop.png")

# Try: lower the gain below 1. Why does the flip-flop forget?
