from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from hopfield_fpga import Network, letters, read_patterns, save_memory, train
from hopfield_fpga.cli import main

STORED = letters("AHTZ")


@pytest.fixture(autouse=True)
def in_folder_with_network(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_memory("net", train(STORED))
    np.save("cues.npy", STORED.noisy(0.1).spins)


@pytest.mark.parametrize(
    "options",
    [
        *("", "--update random", "--update parallel", "--update hybrid --block 8"),
        *("--weight-bits 1", "--update continuous", "--update continuous --input-gain 2"),
        "--update continuous --preset icebreaker-continuous",
        "--update continuous --gain 0.1 --final-gain 2 --ramp-steps 9 --time-constant 5 --step 0.2",
    ],
)
def test_noisy_letters_come_back(hopfield, options):
    report = hopfield("recall", "net", "cues.npy", *options.split())
    results = report["results"]
    assert [row["state"] for row in results] == STORED.spins.tolist()
    assert [(row["label"], row["kind"], row["status"]) for row in results] == [
        (letter, "stored", "stable") for letter in "AHTZ"
    ]
    assert report["cycles"] > 0 < report["link_bytes"]


def test_energy_is_in_the_networks_units(hopfield):
    memory = train(STORED, "projection")
    save_memory("net", memory)
    energies = [row["energy"] for row in hopfield("recall", "net", "cues.npy")["results"]]
    assert energies == pytest.approx(memory.network.energy(STORED.spins))


def test_limit_clamp_and_tie(hopfield):
    def first(*options):
        return hopfield("recall", *options)["results"][0]

    assert first("net", "cues.npy", "--max-sweeps", 1)["status"] == "limit"
    assert first("net", "cues.npy", "--clamp")["flips"] == 0
    save_memory("plain", Network(np.zeros((2, 2))))
    Path("cue.csv").write_text("1,-1\n")
    assert first("plain", "cue.csv", "--tie", "up")["state"] == [1, 1]


def test_the_ink_of_training_holds_for_cues(hopfield, capsys):
    Path("stored.txt").write_text("..##\n.#.#\n...#\n")
    Path("cue.txt").write_text("..??\n.#.#\n....\n")
    hopfield("train", "stored.txt", "--ink", ".", "-o", "net")
    assert main(["recall", "net", "cue.txt"]) == 0
    assert "cue: stored pattern stored; stable, sweeps 2, flips 1" in capsys.readouterr().out


def test_pictures_with_an_awkward_label(hopfield):
    row = ",".join(map(str, STORED.spins[0]))
    Path("cue.csv").write_text(f"../$\\oops{{$,{row}\n")
    pictures = ("--plot", "p.png", "--trace", "t.svg", "--animate", "a.gif", "-o", "out")
    hopfield("recall", "net", "cue.csv", "--noise", 0.1, *pictures)
    (saved,) = Path("out").iterdir()
    assert (read_patterns(saved).spins == STORED.spins[0]).all()
    assert "oops" in Path("t.svg").read_text()
    with Image.open("a.gif") as animation, Image.open("p.png") as plot:
        assert animation.n_frames == 7  # the cue, and six flips
        assert plot.height > plot.width


def test_a_grey_picture_relaxes_continuously(hopfield):
    grey = 127.5 - 50 * STORED.levels[1] + np.random.default_rng(0).uniform(-70, 70, 64)
    Image.fromarray(grey.reshape(8, 8).astype(np.uint8)).save("grey.png")
    job = ("recall", "net", "grey.png", "--update", "continuous")
    (row,) = hopfield(*job, "--plot", "p.png", "--trace", "t.svg", "--animate", "a.gif")["results"]
    assert row["outputs"] == row["state"] == STORED.spins[1].tolist()
    assert row["energy"] == train(STORED).network.energy(row["state"])[0]
    assert "Lyapunov" in Path("t.svg").read_text()
    with Image.open("a.gif") as animation:
        assert animation.n_frames > 5
    (row,) = hopfield(*job, "--clamp")["results"]
    cue = read_patterns("grey.png")
    assert ([row["state"]] == cue.spins)[cue.known].all()
    assert row["state"] != STORED.spins[1].tolist()
    assert hopfield(*job, "--max-sweeps", 3)["results"][0]["status"] == "limit"
    assert "--tie does not apply" in hopfield(*job, "--tie", "up", status=2)
    assert "--gain does not apply" in hopfield(*job[:3], "--gain", 1, status=2)
    assert "built with continuous" in hopfield(*job, "--preset", "default", status=2)


def test_refusals(hopfield):
    Path("small.txt").write_text("#.\n.#\n")
    assert "small.txt" in hopfield("recall", "net", "small.txt", status=2)
    assert "not a network file" in hopfield("recall", "small.txt", "cues.npy", status=2)
    assert "name a folder" in hopfield("recall", "net", "cues.npy", "-o", "a.png", status=2)
    assert "only 32" in hopfield("recall", "net", "cues.npy", "--preset", "icestick", status=2)


@pytest.mark.slow
def test_the_rtl_learns_and_recalls_as_the_model_does(hopfield):
    def both_jobs(backend):
        core = ("--backend", backend, "--config", "core.toml")
        learned = hopfield("train", "cues.npy", "-o", backend, "--on-chip", *core)
        return learned, hopfield("recall", backend, "cues.npy", "--noise", 0.3, *core)

    Path("core.toml").write_text("neurons = 64\nweight_bits = 8\nreplicas = 2\nlearning = true\n")
    assert both_jobs("rtl") == both_jobs("model")
