import io
import os

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from hopfield_fpga import InputError, letters, read_patterns
from hopfield_fpga.memory.images import write_image

PICTURE = np.array([[1, -1, -1, 1], [1, 1, -1, -1], [-1, 1, 1, 1]])
GREY = np.where(PICTURE > 0, 0, 255).astype(np.uint8)
ROWS = [[1, -1, -1, 1], [-1, 1, -1, -1]]


@pytest.fixture
def read(tmp_path):
    def read(content, name="in.txt", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_patterns(path, **options)

    return read


def encoded(image, kind="PNG", **options):
    image.save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


def npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        "#..#\n##..\n.###",
        "\ufeff\r\n#..#  \r\n##..\r\n.###\r\n\r\n",
        "My patterns\n\nfirst\n  X--X\n  xx--\n  -XXX\n",
        "X\n# . . #\n# # . .\n. # # #\n",
        "10\n1001\n1100\n0111\n",
        "O..O\nOO..\n.OOO\n",
        "#  #\n##\n ###\n",
        "name\n\n#..#\n\n##..\n\n.###\n",
        "█··█\n██··\n·███\n",
    ],
)
def test_text_art_as_people_type_it(read, text):
    patterns = read(text)
    assert patterns.shape == (3, 4)
    assert patterns.levels.tolist() == [PICTURE.ravel().tolist()]


def test_text_art_labels_unknowns_and_ink(read):
    patterns = read("one\n#.\n?#\ntwo\n..\n##\n\n#.\n#.\n", ink=".")
    assert patterns.labels == ("one", "two", "3")
    assert patterns.levels.tolist() == [[-1, 1, 0, -1], [1, 1, -1, -1], [-1, 1, -1, 1]]


@pytest.mark.parametrize(
    "text",
    [
        "1,-1,-1,1\n-1,1,-1,-1\n",
        "1;0;0;1;\r\n;;;;\r\n0;1;0;0;",
        "1,0;0,0;0,0;1,0\n0,0;1,0;0,0;0,0\n",
        "TRUE\tFALSE\tfalse\tTrue\nfalse\ttrue\tfalse\tfalse\n",
        "# 2 x 4\n+1  -1 -1 +1\n\n-1.0e+00 1 -1 -1\n",
        'Patterns\nname,a,b,c,d\n"big, red",1,0,0,1\nsmall,0,1,0,0\n',
        ",0,1,2,3\n0,1,0,0,1\n1,0,1,0,0\n",
        "a,b,c,d,Label\n1,0,0,1,1\n0,1,0,0,0\n",
        "1, \N{MINUS SIGN}1, -1, 1\n-1, 1, -1, -1\n",
    ],
)
def test_tables_as_programs_save_them(read, text):
    assert read(text, "in.csv").levels.tolist() == ROWS


def test_zero_is_unknown_only_beside_negative_values(read):
    assert read("1,0,-1,?,,0.5\n").levels.tolist() == [[1, 0, -1, 0, 0, 0.5]]
    assert read("1,0,nan,0.75\n").levels.tolist() == [[1, -1, 0, 0.5]]
    assert read("1,0,,\n", shape=(4,)).levels.tolist() == [[1, -1, 0, 0]]


def test_grids_of_numbers(read):
    grid = "".join(" ".join(map(str, row)) + "\n" for row in PICTURE)
    assert read(grid).shape == (4,)
    assert read(grid, shape=(3, 4)).levels.tolist() == [PICTURE.ravel().tolist()]
    assert read(f"Pattern 1\n{grid}\nPattern 2\n{grid}").levels.shape == (2, 12)
    assert read("1.0e+00\n-1.0e+00\n-1.0e+00\n1.0e+00\n").levels.tolist() == ROWS[:1]
    assert read("1001\n0100\n", shape=(2, 2)).levels.tolist() == ROWS


@pytest.mark.parametrize("array", [PICTURE, PICTURE > 0, np.asfortranarray((PICTURE + 1) / 2)])
def test_arrays(read, array):
    for values, shape in ((array[None], None), (array.ravel(), None), (array, (3, 4))):
        patterns = read(npy(values), "in.NPY", shape=shape)
        assert patterns.levels.tolist() == [PICTURE.ravel().tolist()]


@pytest.mark.parametrize(
    ("name", "image"),
    [
        ("a.pbm", Image.fromarray(GREY).convert("1")),
        ("a.PNG", Image.fromarray(GREY).convert("P")),
        ("a.bmp", Image.fromarray(GREY).convert("RGB")),
        ("a.png", Image.fromarray(GREY.astype(np.uint16) * 257)),
        ("a.png", Image.fromarray(np.dstack([0 * GREY, 255 - GREY]))),  # ink on nothing
    ],
)
def test_dark_is_ink(tmp_path, name, image):
    image.save(tmp_path / name)
    patterns = read_patterns(tmp_path / name)
    assert (patterns.shape, patterns.labels) == ((3, 4), ("a",))
    assert patterns.levels.tolist() == [PICTURE.ravel().tolist()]


def test_frames_greys_rotation_and_resizing(read):
    frames = [Image.fromarray(grey) for grey in (GREY, 255 - GREY)]
    both = read(encoded(frames[0], "GIF", save_all=True, append_images=frames[1:]), "a.gif")
    assert both.levels.tolist() == [PICTURE.ravel().tolist(), (-PICTURE).ravel().tolist()]

    greys = read(encoded(Image.fromarray(np.uint8([[0, 51, 128, 255]]))), "a.png")
    assert greys.levels[0] == pytest.approx([1, 0.6, 0, -1], abs=0.004)
    assert greys.known.tolist() == [[True, True, False, True]]

    (exif := Image.Exif())[0x0112] = 6
    turned = read(encoded(Image.fromarray(np.rot90(GREY)), exif=exif), "a.png")
    large = encoded(Image.fromarray(GREY.repeat(30, 0).repeat(30, 1)))
    for patterns in (turned, read(large, "a.png", shape=(3, 4), resize=True)):
        assert (patterns.spins == PICTURE.ravel()).all()


@pytest.mark.parametrize("name", ["a.png", "a.pbm"])
def test_a_saved_result_reads_back(tmp_path, name):
    write_image(tmp_path / name, PICTURE.ravel(), (3, 4))
    assert (read_patterns(tmp_path / name).spins == PICTURE.ravel()).all()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "", "no data"),
        ("a.png", "", "empty"),
        ("a.png", "text", "not a picture"),
        ("a.png", encoded(Image.effect_noise((40, 40), 50))[:200], "cannot be read"),
        ("a.png", encoded(Image.new("1", (50, 50))), "--resize"),
        ("a.pbm", "P4 1000000000 1000000000 ", "pixels"),
        ("a.txt", "#.".encode("utf-16-le"), "not text"),
        ("a.txt", "just words\n", "no patterns"),
        ("a.txt", "#..#\n#.#\n", "line 2: the row has 3 pixels"),
        ("a.txt", "#..#\n#..#\n\n#..#\n", "line 4: the pattern has 1 x 4"),
        ("a.txt", "#.a#\n#..#\n", "line 1: 'a' is not a pixel"),
        ("a.txt", "#++#\n+##+\n", "--ink"),
        ("a.txt", "#." * 1025, "2,048 neurons"),
        ("a.csv", "1,0,1\n1,0,1\n1,0\n", "line 3: expected 3 cells"),
        ("a.csv", "1,0,1\n1,255,1\n", "line 2: .*holds 255"),
        ("a.csv", "#DIV/0!,0,1\n1,0,1\n", "line 1: '#DIV/0!'"),
        ("a.csv", "1,0,1\nl,O,1\n1,1,0\n", "line 2: 'l'"),
        ("a.csv", "name,a,b,c\nx,1,0,0\ny,0,1,0\nTotal,1,1,0\n", "line 4: 'Total' looks like"),
        ("a.csv", "1," * 70_000, "line 1: longer"),
        ("a.npy", npy(np.array([{}], object)), "not a whole .npy"),
        ("a.npy", npy(np.ones(4)).replace(b"(4,), }" + b" " * 9, b"(9999999999,), }"), "whole"),
        ("a.npy", npy(np.ones((0, 4))), "no patterns"),
        ("a.npy", npy(np.array([1, 0, 1, 2])), "holds 2"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_refusals_name_the_file_and_the_cause(read, name, content, cause):
    with pytest.raises(InputError, match=f"{name}[:,] .*{cause}"):
        read(content, name)


def test_a_huge_text_file_is_refused(tmp_path):
    (path := tmp_path / "huge.csv").touch()
    os.truncate(path, 2**33)
    with pytest.raises(InputError, match="128 MiB"):
        read_patterns(path)


def test_files_of_different_shapes(tmp_path):
    (tmp_path / "wide").write_text("#.#\n.#.\n")
    (tmp_path / "tall").write_text("#.\n.#\n##\n")
    with pytest.raises(InputError, match=r"tall: .* 3 x 2 pixels, but .*wide: .* 2 x 3"):
        read_patterns([tmp_path / "wide", tmp_path / "tall"])


def test_public_files(public_data):
    folder = public_data / "patterns"
    alphabet = read_patterns(folder / "alphabet.txt", ink=".")
    assert (alphabet.shape, alphabet.labels) == ((10, 10), letters().labels)
    digits = read_patterns(folder / "semeion" / "semeion.data")
    table = np.loadtxt(folder / "semeion" / "semeion.data")
    assert (digits.levels == 2 * table[:, :256] - 1).all()
    assert (digits.shape, digits.labels[0], digits.labels[-1]) == ((16, 16), "0", "9")


def check_result_or_message(path, content, shape=None):
    path.write_bytes(content)
    try:
        patterns = read_patterns(path, shape)
    except InputError as error:
        assert path.name in str(error)
    else:
        assert patterns.levels.shape == (len(patterns.labels), np.prod(patterns.shape))
        assert (np.abs(patterns.levels) <= 1).all()


PIECES = [*'01#.?,;\t "XOa\n\n\r', "-1", "1,0,1\n", "#.#\n", "1e99", "nan", "label", "2"]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=30), st.sampled_from([None, (3,), (2, 3)]))
def test_any_text_gives_a_result_or_a_message(tmp_path_factory, pieces, shape):
    path = tmp_path_factory.getbasetemp() / "fuzz.txt"
    check_result_or_message(path, "".join(pieces).encode(), shape)


SAMPLES = {"npy": npy(PICTURE)} | {
    kind: encoded(Image.fromarray(GREY), kind) for kind in ("png", "gif", "bmp", "ppm")
}


@settings(max_examples=200)
@given(st.sampled_from(list(SAMPLES)), st.integers(0, 130), st.binary(max_size=3))
def test_any_damage_gives_a_result_or_a_message(tmp_path_factory, kind, at, damage):
    content = SAMPLES[kind][:at] + damage + SAMPLES[kind][at + 2 :]
    check_result_or_message(tmp_path_factory.getbasetemp() / f"fuzz.{kind}", content)
