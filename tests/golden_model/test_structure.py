"""What happens must not depend on when it happens."""

import ast
from pathlib import Path

import pytest

from hopfield_fpga.golden_model import rules

SOURCES = sorted(Path(rules.__file__).parent.glob("*.py"))


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)
def test_a_rule_imports_neither_the_timetable_nor_numba(source):
    nodes = ast.walk(ast.parse(source.read_text(encoding="utf-8")))
    imports = [ast.unparse(node) for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
    forbidden = ("timetable", "timing", "numba")
    assert [line for line in imports if any(name in line for name in forbidden)] == []
