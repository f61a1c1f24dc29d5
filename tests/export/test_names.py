import pytest
from hypothesis import given
from hypothesis import strategies as st

from hopfield_fpga import InputError, generate
from hopfield_fpga.export.names import check_name

HOSTILE = ["a; endmodule", "a*/", "$(date)", "`date`", "a\n", "a b", "../a", "-a", 'a"', "{{a}}"]
MALFORMED = ["", "1a", "_a", "a_", "a__core", "é", "a" * 49, None]
RESERVED = ["module", "wire", "logic", "int", "volatile", "namespace", "clk", "command_data"]


@pytest.mark.parametrize("name", HOSTILE + MALFORMED + RESERVED)
def test_a_bad_name_is_refused_and_nothing_is_written(name, tiny, tmp_path):
    with pytest.raises(InputError, match="the name"):
        generate(tmp_path / "ip", tiny, name=name)
    assert list(tmp_path.iterdir()) == []


@given(st.text("aZ9_$-\n é", max_size=3))
def test_an_accepted_name_is_an_ascii_identifier(tail):
    try:
        check_name(name := f"x{tail}")
    except InputError:
        assert not (tail.isascii() and tail.isalnum())
    else:
        assert name.isascii() and name.isidentifier()
