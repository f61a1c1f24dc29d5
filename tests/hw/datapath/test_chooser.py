import pytest
from block_bench import pulls, run

from hopfield_fpga import CoreConfig
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.datapath.chooser import Chooser

FIELDS, STATES = [10 * lane - 70 for lane in range(16)], 0x00FF


def chosen(lanes, op, two_flips=True):
    config = CoreConfig(16, replicas=2, annealer=True, two_flips=two_flips)
    timing = Timing(config)
    inputs = {
        timing.field: {"window.pulls": pulls(FIELDS, STATES), "window.states": STATES},
        timing.want: {"waiting": sum(1 << lane for lane in lanes), "window.pulls": [0] * 16},
        timing.want + 1: {"waiting": 0},
    }
    seen = run(Chooser(config), timing.planned + 1, inputs, {0: op})
    return {
        name.removeprefix("choice."): values[
            timing.planned if name.endswith(("up", "field")) else timing.choice
        ]
        for name, values in seen.items()
        if name != "ops"
    }


@pytest.mark.parametrize(("look", "ups"), [(1, (0, 1)), (0, (1, 0))])
def test_it_takes_the_lowest_lane_and_the_highest_with_their_fields(look, ups):
    """Unless the operation has only just looked, the stored states are already the new ones."""
    choice = chosen([3, 5, 12], {"together": 1, "look": look})
    assert (choice["lane"], choice["pair_lane"]) == (3, 12)
    assert (choice["field"], choice["pair_field"]) == (-40, 50)
    assert (choice["up"], choice["pair_up"]) == ups


@pytest.mark.parametrize(
    ("lanes", "together", "two_flips", "found_pair_stays"),
    [
        ([], 1, True, (0, 0, 0)),
        ([9], 1, True, (1, 0, 0)),
        ([1, 9], 1, True, (1, 1, 0)),
        ([1, 8, 9], 1, True, (1, 1, 1)),
        ([1, 9], 0, True, (1, 0, 1)),
        ([9], 1, False, (1, 0, 0)),
        ([1, 9], 1, False, (1, 0, 1)),
    ],
)
def test_it_stays_in_a_window_that_one_operation_cannot_finish(
    lanes, together, two_flips, found_pair_stays
):
    choice = chosen(lanes, {"together": together}, two_flips)
    assert (choice["found"], choice["pair"], choice["stays"]) == found_pair_stays
