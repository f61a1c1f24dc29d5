from PIL import Image


def test_curves_by_rule_and_width(hopfield, tmp_path):
    options = "--neurons 64 --rule margin hebb --bits 1 4 --loads 0.05 0.3 --cues 50"
    report = hopfield("capacity", *options.split(), "--plot", tmp_path / "c.png")
    assert len(report["points"]) == 8
    loads = {(row["rule"], row["weight_bits"]): row["load"] for row in report["capacities"]}
    assert loads["margin", 4] > loads["hebb", 4] > 0
    with Image.open(tmp_path / "c.png") as image:
        assert image.convert("L").getextrema() == (0, 255)


def test_refusals(hopfield):
    assert "between 0 and 1" in hopfield("capacity", "--loads", 30, status=2)
    assert "noise" in hopfield("capacity", "--noise", 10, status=2)
    assert "2-bit" in hopfield("capacity", "--preset", "icestick", "--bits", 4, status=2)
    assert "must end in" in hopfield("capacity", "--plot", "c.txt", status=2)
