import pytest

from hopfield_fpga.support.cache import MANIFEST, MOST_FILES_READ, cached

CODE = b"machine code"
DAMAGE = {
    "cut": lambda path: path.write_bytes(CODE[:5]),
    "deleted": lambda path: path.unlink(),
    "changed": lambda path: path.write_bytes(CODE.upper()),
    "cut manifest": lambda path: (path.parents[1] / MANIFEST).write_text('{"lib'),
}


@pytest.mark.parametrize(
    ("damage", "files"), [*((name, 1) for name in DAMAGE), ("cut", MOST_FILES_READ + 1)]
)
def test_a_damaged_entry_is_made_again_and_a_whole_one_is_not(tmp_path, damage, files):
    made = []

    def make(folder):
        made.append(folder)
        (folder / "lib").mkdir()
        for number in range(files):
            (folder / "lib" / f"{number}.so").write_bytes(CODE)

    def library():
        return cached("kind", "content", make, tmp_path) / "lib" / "0.so"

    assert library() == library() and len(made) == 1
    DAMAGE[damage](library())
    assert library().read_bytes() == CODE and len(made) == 2
