from block_bench import run
from hypothesis import given, settings
from hypothesis import strategies as st

from hopfield_fpga.hw.control.pending import Pending


@settings(max_examples=15)
@given(st.integers(1, 2**16 - 1))
def test_flips_leave_lowest_first_and_the_next_window_follows_the_last(flips):
    count = flips.bit_count()
    inputs = {0: {"take": 1, "next_flips": flips}, 1: {"next_flips": 0x8001, "next_targets": 5}}
    seen = run(Pending(16), count + 2, inputs)
    for cycle in range(1, count + 1):
        assert (seen["flips"][cycle], seen["several"][cycle]) == (flips, cycle < count)
        flips &= flips - 1
    assert (seen["flips"][-1], seen["targets"][-2:]) == (0x8001, [0, 5])
