import re
from pathlib import Path

from hopfield_fpga import letters, recall, train
from hopfield_fpga.cli import demo, main
from hopfield_fpga.cli.report import Report
from hopfield_fpga.host.device import Device


def test_the_demo_recalls_on_the_rtl_what_the_model_does(hopfield):
    report = hopfield("demo")
    assert (report["mismatches"], report["recalled"]) == (0, len(demo.WORD))
    assert report["cycles_compared"] >= 10_000
    stored = letters(demo.WORD)
    model = recall(train(stored, "projection"), stored.noisy(demo.NOISE), Device(demo.CORE)).results
    assert [row["state"] for row in report["results"]] == model.states.tolist()
    assert report["cycles"] == model.cost.cycles


def test_the_readme_shows_what_the_demo_prints(capsys, monkeypatch):
    monkeypatch.setattr(demo, "_compare_cycles", lambda: Report("", {}))  # done above
    assert main(["demo"]) == 0
    printed = {line.rstrip() for line in capsys.readouterr().out.splitlines()}
    readme = (Path(__file__).parents[2] / "README.md").read_text("utf-8")
    assert set(re.search(r"```text\n([^`]+)```", readme)[1].splitlines()) <= printed
