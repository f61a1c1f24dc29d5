import json

from hopfield_fpga.boards.anchors import anchored, multiplier_sites
from hopfield_fpga.boards.design import Design


def test_only_the_noises_multipliers_are_fixed_and_only_on_a_small_ecp5():
    kinds = {"core.noise.a": "MULT18X18D", "core.noise.b": "LUT4", "core.other": "MULT18X18D"}
    cells = {name: {"type": kind, "attributes": {}} for name, kind in kinds.items()}
    netlist = json.dumps({"modules": {"top": {"cells": cells}}})
    fixed = json.loads(anchored(netlist, multiplier_sites(Design.of("ulx3s-25f"))))
    attributes = [cell["attributes"] for cell in fixed["modules"]["top"]["cells"].values()]
    assert attributes == [{"BEL": "X33/Y13/MULT18_0"}, {}, {}]
    assert multiplier_sites(Design.of("ulx3s-85f")) == []
