"""Cells that are placed by hand, so that the placer draws their logic towards them."""

import json

from hopfield_fpga.boards.design import Design

# The smallest ECP5 has one row of multipliers. The placer lets a free one float with the noise
# logic, and moves it to that row last, which can leave 7 ns of wire round it.
SMALL_ECP5_MULTIPLIERS = 28
MIDDLE_OF_THE_ROW = [f"X{33 + n}/Y13/MULT18_{n}" for n in (0, 1, 4, 5)]


def multiplier_sites(design: Design) -> list[str]:
    small = design.board.chip.resources.multipliers == SMALL_ECP5_MULTIPLIERS
    return MIDDLE_OF_THE_ROW if small and design.config.noise else []


def anchored(netlist: str, sites: list[str]) -> str:
    """Yosys's JSON, with the noise's multipliers fixed at `sites`."""
    content = json.loads(netlist)
    multipliers = [
        cell
        for name, cell in content["modules"]["top"]["cells"].items()
        if cell["type"] == "MULT18X18D" and ".noise." in name
    ]
    for cell, site in zip(multipliers, sites, strict=False):
        cell["attributes"]["BEL"] = site
    return json.dumps(content)
