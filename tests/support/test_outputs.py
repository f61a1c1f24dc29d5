import json
import os
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

from hopfield_fpga import InputError, letters, load_memory, overwriting, read_patterns
from hopfield_fpga.boards.bitstream import BITSTREAM
from hopfield_fpga.memory.images import PATTERN, write_image
from hopfield_fpga.support.figures import PLOT, save_figure

LETTERS = letters("HOP")


@pytest.fixture(autouse=True)
def letters_in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("L").mkdir()
    for label, spins in zip(LETTERS.labels, LETTERS.spins, strict=True):
        Image.fromarray(spins.reshape(LETTERS.shape) < 0).save(f"L/{label}.png")


def everything():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "train L -o book.xlsx",
        "train L -o arrays.npz",
        "train -o new.net --plot L/H.png L/O.png L/P.png",
        "train L -o new.net --landscape result.png",  # ours, but of another kind
        "recall n.net -o L/H.png L/O.png",
        "recall n.net L -o results --plot L/H.png",
        "recall n.net L --animate mine.gif",
        "solve rooks 2 --plot L/H.png",
        "capacity --plot L/H.png",
        "build --board icestick -o book.xlsx",
    ],
)
def test_no_verb_replaces_a_users_file(hopfield, command):
    hopfield("train", "L", "-o", "n.net")
    hopfield("recall", "n.net", "L/H.png", "-o", "result.png")
    np.savez("arrays.npz", weights=np.eye(2))
    Image.new("1", (2, 2)).save("mine.gif")
    with zipfile.ZipFile("book.xlsx", "w") as book:
        book.writestr("xl/workbook.xml", "<workbook/>")
    before = everything()
    message = hopfield(*command.split(), status=2)
    assert "left alone" in message or "already reads" in message
    assert everything() == before


def test_the_same_commands_work_twice(hopfield):
    for _ in range(2):
        hopfield("train", "L", "-o", "n.net", "--plot", "w.pdf")
        pictures = ("--plot", "r.jpg", "--trace", "t.svg", "--animate", "a.gif")
        hopfield("recall", "n.net", "L", "--noise", 0.1, "-o", "results", *pictures)
    assert np.array_equal(read_patterns("results").spins, LETTERS.spins)
    with Image.open("a.gif") as animation:
        assert animation.n_frames > 1


def test_force_replaces_a_foreign_file_but_never_an_input(hopfield):
    Path("n.net").write_text("notes")
    hopfield("train", "L", "-o", "n.net", "--force")
    assert load_memory("n.net").labels == LETTERS.labels
    assert "already reads" in hopfield("train", "L", "-o", "L/H.png", "--force", status=2)


@pytest.mark.parametrize("suffix", PATTERN.suffixes)
def test_a_sealed_picture_reads_back_and_an_edit_is_noticed(suffix):
    path = Path(f"a{suffix}")
    for spins in LETTERS.spins:
        write_image(path, spins, LETTERS.shape)
        assert np.array_equal(read_patterns(path).spins[0], spins)
    damaged = bytearray(path.read_bytes())
    damaged[1] ^= 1
    path.write_bytes(damaged)
    with pytest.raises(InputError, match="has been edited"):
        write_image(path, spins, LETTERS.shape)
    with overwriting():
        write_image(path, spins, LETTERS.shape)
    assert path.read_bytes() != damaged


@pytest.mark.parametrize("suffix", PLOT.suffixes)
def test_a_sealed_plot_is_still_a_valid_file(suffix):
    path = Path(f"a{suffix.upper()}")
    for _ in range(2):
        save_figure(Figure((1, 1)), path)
    if suffix == ".svg":
        assert ElementTree.parse(path).getroot().tag.endswith("svg")
    elif suffix == ".pdf":
        assert path.read_bytes().endswith(b"\n%%EOF\n")
    else:
        with Image.open(path) as image:
            image.verify()


def test_an_edited_network_is_kept_and_a_released_one_replaced(hopfield):
    hopfield("train", "L", "-o", "n.npz")
    arrays = dict(np.load("n.npz"))
    np.savez("n.npz", **arrays | {"biases": arrays["biases"] + 1})
    assert "left alone" in hopfield("train", "L", "-o", "n.npz", status=2)

    released = Path(__file__).parents[1] / "memory" / "data" / "version-1.net"
    assert "digest" not in json.loads(np.load(released)["header"].tobytes())
    Path("old.net").write_bytes(released.read_bytes())
    hopfield("train", "L", "-o", "old.net")
    assert load_memory("old.net").labels == LETTERS.labels


def test_an_export_with_an_edit_is_left_whole(hopfield):
    command = ("generate", "-o", "ip", "--preset", "icestick")
    hopfield(*command)
    example = Path("ip/hopfield_example.c")
    written = example.read_bytes()
    example.write_bytes(written.replace(b"\n", b"\r\n"))  # as Git checks it out on Windows
    hopfield(*command)
    for edited in (written + b"int mine;\n", written.replace(b"return", b"return /* mine */")):
        example.write_bytes(edited)
        before = everything()
        assert "hopfield_example.c: this file" in hopfield(*command, "--neurons", 8, status=2)
        assert everything() == before
    hopfield(*command, "--force")
    assert example.read_bytes() == written


def test_a_link_is_written_through_and_a_files_mode_kept(hopfield):
    Path("n.net").symlink_to("store/real.net")
    hopfield("train", "L/H.png", "-o", "n.net")
    Path("store/real.net").chmod(0o600)
    hopfield("train", "L", "-o", "n.net")
    assert Path("n.net").is_symlink() and load_memory("store/real.net").labels == LETTERS.labels
    assert Path("store/real.net").stat().st_mode & 0o777 == 0o600


def test_what_is_not_a_file_is_never_replaced(hopfield):
    os.mkfifo("pipe")
    Path("loop").symlink_to("loop")
    for name in ("pipe", "L", "loop"):
        assert "not a plain file" in hopfield("train", "L", "-o", name, "--force", status=2)
    assert "not a folder" in hopfield("train", "L", "-o", "L/H.png/n", status=2)


def test_a_bitstream_is_known_by_its_extension_or_its_preamble():
    for name, data in (("a.bit", b"any"), ("a.img", b"\xff\x00\x00\xff\x7e\xaa\x99\x7e")):
        BITSTREAM.write(name, data)
        BITSTREAM.write(name, data + b"again")
        assert Path(name).read_bytes() == data + b"again"
