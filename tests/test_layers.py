"""Imports run one way: a layer may import only those below it."""

import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "src" / "hopfield_fpga"
LAYERS = [
    {"support"},
    {"core"},
    {"protocol"},
    {"golden_model", "inputs"},
    {"link"},
    {"hw"},
    {"sim"},
    {"host"},
    {"continuous", "boltzmann"},
    {"memory"},
    {"optimise", "boards", "export"},
    {"doctor"},
    {"cli"},
    {"__init__", "__main__"},
]
HEIGHTS = {name: height for height, layer in enumerate(LAYERS) for name in layer}


def imports_of(part):
    paths = (
        (PACKAGE / part).rglob("*.py") if (PACKAGE / part).is_dir() else [PACKAGE / f"{part}.py"]
    )
    for node in (node for path in paths for node in ast.walk(ast.parse(path.read_text()))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


PARTS = sorted(
    p.stem for p in PACKAGE.iterdir() if p.suffix == ".py" or (p / "__init__.py").exists()
)


@pytest.mark.parametrize("part", PARTS)
def test_a_part_imports_only_from_below(part):
    used = {name.split(".")[1] for name in imports_of(part) if name.startswith("hopfield_fpga.")}
    assert {other for other in used - {part} if HEIGHTS[other] >= HEIGHTS[part]} == set()


def test_the_model_and_all_beneath_it_are_free_of_amaranth():
    below = [part for part in PARTS if HEIGHTS[part] <= HEIGHTS["golden_model"]]
    assert [name for part in below for name in imports_of(part) if "amaranth" in name] == []
