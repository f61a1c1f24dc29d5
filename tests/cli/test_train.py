from importlib.resources import files

import pytest
from PIL import Image

from hopfield_fpga import load_memory

FONT = files("hopfield_fpga.memory") / "font.txt"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text("1,1,1,0,0,0\n")
    (tmp_path / "b.csv").write_text("1,0,1,0,1,1\n")


def test_the_default_rule_stores_what_hebbs_cannot(hopfield):
    report = hopfield("train", FONT, "-o", "n")
    assert (report["patterns"], report["stable"], report["weight_bits"]) == (26, 26, 4)
    report = hopfield("train", FONT, "-o", "n", "--rule", "hebb")
    assert report["stable"] == 26 - len(report["unstable"]) < 3


def test_a_preset_sets_the_width_and_the_largest_size(hopfield):
    hopfield("train", FONT, "-o", "n", "--preset", "ulx3s-85f")
    assert load_memory("n").weight_bits == 2
    assert "32 neurons" in hopfield("train", FONT, "-o", "n", "--preset", "icestick", status=2)


def test_on_chip(hopfield):
    report = hopfield("train", FONT, "-o", "n", "--on-chip")
    assert (report["rule"], report["weight_bits"], report["stable"]) == ("error-driven", 8, 26)
    assert report["cycles"] > 0
    refused = ("train", FONT, "-o", "n", "--on-chip")
    assert "learning" in hopfield(*refused, "--preset", "default", status=2)
    assert "on-chip rule" in hopfield(*refused, "--rule", "storkey", status=2)


def test_adding_in_place_and_drawing(hopfield):
    hopfield("train", "a.csv", "-o", "n", "--shape", "2x3", "--rule", "projection")
    pictures = ("--plot", "w.png", "--landscape", "l.png")
    report = hopfield("train", "b.csv", "-o", "n", "--add-to", "n", *pictures)
    assert (report["labels"], report["shape"]) == (["a", "b"], [2, 3])
    assert (report["rule"], report["stable"]) == ("projection", 2)
    for name in pictures[1::2]:
        with Image.open(name) as image:
            assert image.convert("L").getextrema() == (0, 255)


def test_no_pattern_file_is_overwritten(hopfield, tmp_path):
    assert "left alone" in hopfield("train", "-o", "a.csv", "b.csv", status=2)
    assert "already reads" in hopfield("train", "-o", "a.csv", "a.csv", status=2)
    assert (tmp_path / "a.csv").read_text() == "1,1,1,0,0,0\n"


def test_bad_input_names_the_file_and_writes_nothing(hopfield, tmp_path):
    assert "a.csv" in hopfield("train", FONT, "a.csv", "-o", "n", status=2)
    assert "absent.png: No such file" in hopfield("train", "absent.png", "-o", "n", status=2)
    assert not (tmp_path / "n").exists()
