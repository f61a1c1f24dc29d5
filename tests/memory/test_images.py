from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from hopfield_fpga import InputError, read_patterns, recall, train
from hopfield_fpga.memory.images import write_image

PICTURES = Path(__file__).parent / "data" / "pictures"
INK = np.array([[c == "#" for c in row] for row in ("#####...", "#.......", "####....")])
INK = np.vstack([INK, INK[1], INK[1], INK[1] | INK[1, ::-1]])  # an F with a dot


@pytest.fixture
def read(tmp_path):
    def read(pixels, name="a.png", saving=None, **options):
        image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(np.uint8(pixels))
        image.save(tmp_path / name, **saving or {})
        return read_patterns(tmp_path / name, **options)

    return read


def ink_of(patterns):
    return patterns.spins.reshape(patterns.shape) > 0


@pytest.mark.parametrize("name", ["upright.png", "rotated.tif", "letter.xbm", "white_ink.png"])
def test_one_letter_in_four_files(name):
    assert np.array_equal(ink_of(read_patterns(PICTURES / name)), INK)


STORED_AS = {
    1: lambda a: a,
    2: np.fliplr,
    3: lambda a: np.rot90(a, 2),
    4: np.flipud,
    5: np.transpose,
    6: np.rot90,
    7: lambda a: np.rot90(a, 2).T,
    8: lambda a: np.rot90(a, -1),
}


@pytest.mark.parametrize("orientation", STORED_AS)
@pytest.mark.parametrize(
    ("name", "saving"),
    [
        ("a.png", {}),
        ("a.jpg", {"quality": 100}),
        ("a.webp", {"lossless": True}),
        ("a.tif", {}),
        ("a.tif", {"compression": "tiff_lzw"}),
    ],
)
def test_every_orientation_in_every_format_that_has_one(read, name, saving, orientation):
    (exif := Image.Exif())[0x0112] = orientation
    stored = STORED_AS[orientation](np.where(INK, 0, 255))
    assert np.array_equal(ink_of(read(stored, name, saving | {"exif": exif})), INK)


@pytest.mark.parametrize("name", ["a.png", "a.gif", "a.tif", "a.tga"])
@pytest.mark.parametrize("colour", [(0, 0, 0), (255, 255, 255), (255, 230, 0), (128, 128, 128)])
@pytest.mark.parametrize("hidden", [0, 255])
def test_ink_of_any_colour_on_transparency(read, name, colour, hidden):
    pixels = np.where(INK[..., None], (*colour, 255), (hidden, hidden, hidden, 0))
    patterns = read(pixels, name)
    assert np.array_equal(ink_of(patterns), INK) and patterns.known.all()


def test_a_white_card_with_a_transparent_corner_is_still_paper(read):
    pixels = np.where(INK[..., None], (0, 0, 0, 255), (255, 255, 255, 255))
    pixels[0, -1] = 0
    assert np.array_equal(ink_of(read(pixels)), INK)


@pytest.mark.parametrize(("ink", "paper"), [(170, 250), (10, 90), (128, 255), (0, 127), (90, 120)])
def test_faint_and_dim_pictures_find_their_own_threshold(read, ink, paper):
    assert np.array_equal(ink_of(read(np.where(INK, ink, paper))), INK)
    grain = np.random.default_rng(0).integers(0, 5, INK.shape)
    assert np.array_equal(ink_of(read(np.where(INK, ink + grain, paper - grain))), INK)


def test_colours_and_a_cameras_twelve_bits(read):
    assert np.array_equal(ink_of(read(np.where(INK[..., None], (255, 160, 0), 255))), INK)
    twelve_bits = Image.fromarray(np.where(INK, 300, 1200).astype(np.uint16))
    assert np.array_equal(ink_of(read(twelve_bits)), INK)


def test_a_photograph_with_one_hump_is_half_ink(read):
    random = np.random.default_rng(0)
    greys = random.normal(110, 5, (32, 32))
    greys[:3] -= random.exponential(25, (3, 32)).clip(max=90)  # a few deep shadows
    assert ink_of(read(greys)).mean() == pytest.approx(0.5, abs=0.05)


def test_the_ripple_round_a_drawings_lines_is_not_ink(read):
    random = np.random.default_rng(0)
    greys = 255 - random.integers(0, 2, (32, 32))
    greys[:8] = 255 - random.exponential(30, (8, 32)).clip(max=255)  # lines, thinned by scaling
    ink = ink_of(read(greys))
    assert ink[:8].any() and not ink[8:].any()


def test_a_masked_part_is_unknown_and_does_not_move_the_threshold(read):
    greys = np.where(INK, 170, 250)
    greys[3:] = 128
    cue = read(greys)
    assert np.array_equal(cue.known.reshape(INK.shape), greys != 128)
    assert np.array_equal(ink_of(cue)[:3], INK[:3])


def test_a_threshold_can_be_given(read, hopfield, tmp_path):
    greys = [[0, 60, 200, 255]]
    assert ink_of(read(greys, threshold=30)).tolist() == [[True, False, False, False]]
    assert ink_of(read(greys, threshold=0.9)).tolist() == [[True, True, True, False]]
    command = ("train", tmp_path / "a.png", "-o", tmp_path / "n", "--threshold")
    assert hopfield(*command, 30)["stable"] == 1
    assert "between 1 and 255" in hopfield(*command, 300, status=2)


@pytest.mark.parametrize(
    "pixels",
    [
        np.full((6, 8), 255),
        np.zeros((6, 8)),
        np.zeros((6, 8, 4)),
        np.random.default_rng(0).integers(240, 246, (6, 8)),
    ],
)
def test_a_blank_picture_is_refused_as_a_pattern(read, pixels):
    with pytest.raises(InputError, match=r"a\.png: pattern 'a' is blank"):
        train(read(pixels))


def test_a_blank_row_is_refused_unless_it_is_a_textbooks():
    with pytest.raises(InputError, match="pattern '2' is blank"):
        train([INK.ravel(), np.zeros(INK.size)])
    assert train([[1, 1, 1], [-1, -1, -1]]).stable.all()


@pytest.mark.parametrize("top", [16, 1, 255, 100])
def test_grey_levels_train_on_any_scale(top):
    greys = np.random.default_rng(0).integers(0, 17, (4, 8, 8))
    memory = train(greys / 16 * top)
    assert np.array_equal(memory.patterns > 0, greys.reshape(4, -1) >= 8)
    assert [match.kind for match in recall(memory, greys / 16 * top).matches] == ["stored"] * 4


def test_an_arrays_threshold_is_in_its_own_units(tmp_path):
    np.save(tmp_path / "a.npy", [-2.5, 3, 4, 16])
    assert read_patterns(tmp_path / "a.npy", threshold=4).spins.tolist() == [[-1, -1, 1, 1]]
    with pytest.raises(InputError, match="outside the values"):
        read_patterns(tmp_path / "a.npy", threshold=128)


def test_an_x_bitmap_is_written_with_its_ink_set(tmp_path):
    write_image(tmp_path / "a.xbm", np.where(INK, 1, -1), INK.shape)
    assert "0x1f,0x01,0x0f" in (tmp_path / "a.xbm").read_text()
    (tmp_path / "cut.xbm").write_bytes((PICTURES / "letter.xbm").read_bytes()[:-10])
    with pytest.raises(InputError, match="needs 6 bytes, but has 5"):
        read_patterns(tmp_path / "cut.xbm")


def test_a_folder_gives_its_pictures_in_order(read, tmp_path, caplog):
    for name in ("10.png", "2.BMP", ".hidden.png"):
        read(np.where(INK, 0, 255), name)
    (tmp_path / "README.txt").write_text("Two letters")
    with caplog.at_level("INFO", "hopfield_fpga"):
        assert read_patterns(tmp_path).labels == ("2", "10")
    assert "left out README.txt" in caplog.text


def test_folders_of_folders_of_text_art_and_of_nothing(read, tmp_path):
    for name in ("classes/a", "classes/b", "art", "empty"):
        (tmp_path / name).mkdir(parents=True)
    read(np.where(INK, 0, 255), "classes/a/one.png")
    read(np.where(INK, 255, 0), "classes/b/two.png")
    (tmp_path / "classes" / "labels.csv").write_text("one,a\ntwo,b\n")
    (tmp_path / "art" / "cross.txt").write_text("#.#\n.#.\n#.#\n")
    assert read_patterns(tmp_path / "classes").labels == ("one", "two")
    assert read_patterns(tmp_path / "art").labels == ("cross",)
    with pytest.raises(InputError, match="empty: the folder holds no"):
        read_patterns(tmp_path / "empty")
