from hopfield_fpga import capacity_curves
from hopfield_fpga.memory.capacity import capacities


def test_hebbs_overlap_collapses_just_past_its_critical_load():
    below, above = capacity_curves(
        1024, ["hebb"], [9], [0.12, 0.19], noise=0, cues=60, basins=False
    )
    assert below.overlap > 0.97
    assert above.overlap < 0.6


def test_basins_shrink_and_recall_slows_with_load():
    points = capacity_curves(96, ["margin"], [4], [0.1, 0.3, 0.7], cues=50)
    light, _, heavy = points
    assert light.final_radius > light.one_step_radius > heavy.final_radius
    assert light.sweeps < heavy.sweeps
    assert capacities(points) == {("margin", 4): 29 / 96}
