import pytest
from block_bench import run, writes

from hopfield_fpga import CoreConfig
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.datapath.visits import Visits

CONFIG = CoreConfig(16, window=8, replicas=2, annealer=True, two_flips=True)
TIMING = Timing(CONFIG)
HERE = {"anneal": 1, "choose": 1, "replica": 1, "source": 1, "neuron": 8}
WANTS = 0b0101_0010


def after_a_look(together, *later):
    """Lanes 1, 4 and 6 of replica 1's second window want to flip. Further operations follow."""
    ops = [HERE | {"look": 1, "together": together}, *later]
    inputs = {
        0: {"window.states": 0x0F, "verdict.in_range": 0xFF, "choice.found": 1, "choice.lane": 1},
        TIMING.want: {"verdict.wants": WANTS},
        TIMING.want + 1: {"verdict.wants": 0},
    }
    ops = {n * TIMING.loop: op for n, op in enumerate(ops)}
    return run(Visits(CONFIG), len(ops) * TIMING.loop + 1, inputs, ops)


@pytest.mark.parametrize(("together", "flips"), [(1, WANTS), (0, 0b10)])
def test_a_look_changes_the_states_at_once_and_is_remembered(together, flips):
    seen = after_a_look(together, HERE, HERE | {"neuron": 0})
    assert writes(seen, "decided", "address", "data") == [(0b11, 0x0F ^ flips)]
    assert seen["just_flipped"][TIMING.gathered :: TIMING.loop] == [0, flips, 0]


def test_each_operation_takes_its_own_flips_from_those_that_wait():
    adding = HERE | {"add": 1, "together": 1}
    seen = after_a_look(1, adding | {"row": 9, "pair": 1, "pair_row": 14}, adding | {"row": 12})
    assert seen["waiting"][TIMING.want :: TIMING.loop] == [WANTS, 0b1_0000, 0]


def test_a_copy_takes_over_the_flips_that_wait():
    seen = after_a_look(1, HERE | {"replica": 0, "together": 1}, HERE | {"replica": 0, "source": 0})
    assert seen["waiting"][TIMING.want :: TIMING.loop] == [WANTS] * 3


def test_a_cue_clears_the_memory():
    seen = after_a_look(1, {"cue": 1, "replica": 1, "neuron": 8}, HERE)
    assert seen["just_flipped"][TIMING.gathered :: TIMING.loop] == [0, WANTS, 0]
