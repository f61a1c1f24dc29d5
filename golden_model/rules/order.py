"""The order of a sequential sweep, as a series of groups of neurons.

In index order the groups are the windows. In random order each is one neuron of a permutation.
"""

from typing import NamedTuple, Self

from hopfield_fpga.core.config import CoreConfig, ceil_div, index_bits
from hopfield_fpga.golden_model.cpu.compiler import compiled


class Order(NamedTuple):
    random: bool
    groups: int  # in a sweep
    window: int
    neuron_bits: int  # in the index of one of the core's neurons

    @classmethod
    def of(cls, config: CoreConfig, neurons: int, random: bool) -> Self:
        groups = 2 ** index_bits(neurons) if random else ceil_div(neurons, config.window)
        return cls(random, groups, config.window, index_bits(config.neurons))


@compiled
def group(order: Order, neurons: int, bits: int, index: int) -> tuple[int, int]:
    """The start and stop of a sweep's group `index`. It is empty if it lies beyond the network."""
    if order.random:
        start, length = _permuted(order, bits, index), 1
    else:
        start, length = index * order.window, order.window
    return start, min(start + length, neurons)


@compiled
def _permuted(order: Order, bits: int, index: int) -> int:
    """Element `index` of the permutation that the random `bits` pick.

    Its length is a power of two, so a walk with an odd stride reaches every number once. A Gray
    code and a key then break up the walk's pattern.
    """
    mask = order.groups - 1
    origin = bits & mask
    stride = (bits >> order.neuron_bits) & mask | 1
    key = (bits >> 2 * order.neuron_bits) & mask
    walk = (origin + index * stride) & mask
    return walk ^ (walk >> 1) ^ key
