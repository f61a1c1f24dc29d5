import pytest

from hopfield_fpga import InputError, Network, letters, train
from hopfield_fpga.memory.charts import landscape


def test_the_flip_flops_landscape():
    states, energies, moves = landscape(Network([[0, -1], [-1, 0]]))
    assert states.tolist() == [[-1, -1], [-1, 1], [1, -1], [1, 1]]
    assert energies.tolist() == [1, -1, -1, 1]
    assert sorted(moves) == [(0, 1), (0, 2), (3, 1), (3, 2)]


def test_a_large_network_has_no_landscape():
    with pytest.raises(InputError, match="at most 6 neurons"):
        landscape(train(letters("A")).network)
