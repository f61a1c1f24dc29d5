"""The project's own capitals, 8 by 8 pixels, drawn by a language model."""

from importlib.resources import files
from string import ascii_uppercase

from hopfield_fpga.memory.patterns import Patterns
from hopfield_fpga.memory.text_art import read_text_art
from hopfield_fpga.support.errors import one_of


def letters(text: str = ascii_uppercase) -> Patterns:
    drawing = files("hopfield_fpga.memory").joinpath("font.txt").read_text(encoding="utf-8")
    font = read_text_art(drawing.splitlines(), None, None)
    rows = {label.lower(): row for row, label in enumerate(font.labels)}
    return font[[one_of("a letter", letter, rows) for letter in text]]
