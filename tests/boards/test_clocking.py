import pytest
from hypothesis import given
from hypothesis import strategies as st

from hopfield_fpga.boards.clocking import choose_baud, choose_clock


def test_the_dividers_that_icepll_and_ecppll_give():
    assert choose_clock("ice40", 12, 36) == (
        36,
        {"DIVR": 0, "DIVF": 47, "DIVQ": 4, "FILTER_RANGE": 1},
    )
    for mhz, dividers in {90: [5, 18, 7], 100: [1, 4, 6]}.items():
        assert list(choose_clock("ecp5", 25, mhz).dividers.values())[:3] == dividers
    assert choose_clock("ice40", 12, 15) == (12, {})


@given(st.sampled_from([25, 48, 100]), st.floats(20, 400))
def test_an_ecp5_clock_is_legal_and_never_above_the_one_wanted(oscillator, wanted):
    mhz, dividers = choose_clock("ecp5", oscillator, wanted)
    assert 0.8 * wanted < mhz <= wanted + 1e-6
    if dividers:
        assert mhz == pytest.approx(oscillator * dividers["CLKFB_DIV"] / dividers["CLKI_DIV"])
        assert 400 <= mhz * dividers["CLKOP_DIV"] <= 800


@given(st.floats(12, 300))
def test_the_baud_is_close_and_high(mhz):
    baud, clocks = choose_baud(mhz, 3_000_000)
    assert mhz * 1e6 / clocks == pytest.approx(baud, rel=0.0031)
    assert baud == 3_000_000 or mhz < 24
