from dataclasses import replace

import pytest

from hopfield_fpga import CoreConfig, InputError
from hopfield_fpga.boards.build import Flow
from hopfield_fpga.boards.catalogue import find_board, known_boards
from hopfield_fpga.boards.design import Design

PLATFORM = """\
from amaranth.build import Clock, Pins, Resource
from amaranth.vendor import SiliconBluePlatform

class Mine(SiliconBluePlatform):
    device, package, default_clk = "iCE40LP8K", "CM81", "clk"
    resources = [Resource("clk", 0, Pins("B2", dir="i"), Clock(16e6))]
    connectors = []
"""


def constraints(board, core):
    files = Flow(Design.of(board, replace(CoreConfig.from_toml(core), clock_mhz=50)))._files
    return files.get("top.pcf") or files["top.lpf"]


@pytest.mark.parametrize("name", known_boards())
def test_every_board_has_a_preset_that_fits_at_its_top_baud(name):
    design = Design.of(name.upper())
    assert (design.board.preset, design.baud) == (name, design.board.baud)


@pytest.mark.parametrize(
    ("name", "pins"),
    [("ecpix5-85f", ["R26", "R24"]), ("colorlight-5a75b", ["M13", "P11"]), ("orangecrab", ["N17"])],
)
def test_unusual_boards_get_their_pins(name, pins, tiny):
    text = constraints(name, tiny[-1])
    assert all(text.count(f'SITE "{pin}"') == 1 for pin in pins)


def test_a_board_of_the_users_own(tmp_path, tiny):
    (tmp_path / "mine.py").write_text(PLATFORM)
    path = tmp_path / "mine.toml"
    path.write_text('platform = "mine.py:Mine"\n')
    with pytest.raises(InputError, match="--uart RX TX"):
        constraints(path, tiny[-1])
    path.write_text('platform = "mine.py:Mine"\r\nUART = ["a2", "A1"]\r\n', encoding="utf-8-sig")
    assert "rx__io A2" in constraints(path, tiny[-1])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "must set `platform`"),
        ("like = ", "line 1|end of document"),
        ('like = "icestick"\nbauds = 1', "unknown key 'bauds'"),
        ('like = "icestick"\nflash = "iceprog"', "list of quoted words"),
        ('like = "icestick"\nuart = ["1", "1"]', "two package pins"),
        ('platform = "nowhere:Nothing"', "cannot load the platform"),
        ('platform = "amaranth_boards.arty_a7:ArtyA7_35Platform"', "device must be one of"),
    ],
)
def test_a_bad_board_file(tmp_path, text, message):
    (path := tmp_path / "bad.toml").write_text(text)
    with pytest.raises(InputError, match=f"bad.toml: .*({message})"):
        find_board(path)
