"""What pandas, NumPy and networkx write reads back the same or is refused. It is never misread."""

import json
from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from hopfield_fpga import InputError, read_patterns, read_problem

NAMES = ["Ann", "bob", "Zoë", "u", "v", "x", "São", "to", "n7", "Cy", "eve", "K9", "w", "Oslo"]


def pick(random, *choices):
    return choices[random.integers(len(choices))]


def some_labels(random, size):
    names = random.permutation(NAMES)[:size].tolist()
    sparse = sorted(random.choice(500, size, replace=False).tolist())
    return pick(random, list(range(size)), list(range(1, size + 1)), names, names, sparse)


def some_numbers(random, shape, low=1):
    reals = random.uniform(low, 99, shape)
    return pick(random, random.integers(low, 20, shape), reals.round(2), reals)


def write_frame(random, frame, path):
    index, header = bool(random.random() < 0.5), bool(random.random() < 0.8)
    if random.random() < 0.05:
        frame.to_excel(path.with_suffix(".xlsx"), index=index, header=header)
        path.with_suffix(".xlsx").replace(path)
    else:
        style = pick(
            random,
            *[{}] * 4,
            {"sep": "\t"},
            {"sep": " "},
            {"sep": ";"},
            {"sep": ";", "decimal": ",", "encoding": "cp1252", "lineterminator": "\r\n"},
            {"sep": "\t", "encoding": "utf-16"},
            {"encoding": "utf-8-sig", "quoting": 2},
        )
        # The one exception: a space-separated list that starts with 0 1 is taken to have no header.
        if style == {"sep": " "} and not index and list(frame)[:2] == [0, 1] and frame.attrs:
            header = False
        frame.to_csv(path, index=index, header=header, **style)


def write_array(random, array, path, names):
    if random.random() < 0.2:
        with path.open("wb") as file:
            np.save(file, array)
        return
    mark = pick(random, " ", ",", "\t")
    formats = ["%.18e", "%.17g"]
    header = pick(random, {}, {}, {"header": mark.join(names)})
    np.savetxt(path, array, pick(random, *formats), mark, **header)


def graph_trial(random, path):
    size = int(random.integers(4, 13))
    graph = nx.gnm_random_graph(
        size, random.integers(size - 1, 3 * size), int(random.integers(1e9))
    )
    graph = nx.relabel_nodes(graph, dict(enumerate(some_labels(random, size))))
    if weighted := random.random() < 0.7:
        weights = some_numbers(random, len(graph.edges))
        nx.set_edge_attributes(
            graph, dict(zip(graph.edges, weights.tolist(), strict=True)), "weight"
        )
    frame = nx.to_pandas_edgelist(graph)
    frame = pick(random, frame, frame.sample(frac=1, random_state=0).reset_index(drop=True))
    way = pick(random, "pandas", "pandas", "networkx", "numpy")
    if way == "numpy" and frame.source.dtype.kind == "i":
        write_array(random, frame.to_numpy(), path, frame.columns)
    elif way == "pandas":
        names = pick(random, *[frame.columns] * 2, ["from", "to", "cost"], "uvw", range(3))
        frame.attrs["lists edges"] = True
        write_frame(random, frame.set_axis(list(names)[: 2 + weighted], axis=1), path)
    else:
        pick(
            random,
            lambda: nx.write_edgelist(graph, path),
            lambda: nx.write_edgelist(graph, path, delimiter=","),
            lambda: nx.write_weighted_edgelist(graph, path),
            lambda: nx.write_weighted_edgelist(graph, path, delimiter=","),
            lambda: nx.write_graphml(graph, path),
            lambda: nx.write_gml(graph, path),
            lambda: nx.write_gexf(graph, path),
            lambda: path.write_text(json.dumps(nx.node_link_data(graph))),
        )()
    instance = read_problem("maxcut", path).instance
    names = instance.labels or range(instance.size)
    found = {
        frozenset(map(str, (names[i], names[j]))): w
        for i, j, w in zip(*instance.edges, strict=True)
    }
    right = {frozenset(map(str, e)): w for *e, w in graph.edges(data="weight", default=1)}
    return found == pytest.approx(right)


def matrix_trial(random, path):
    size, kind = int(random.integers(3, 10)), pick(random, "qubo", "maxcut", "tsp")
    matrix = some_numbers(random, (size, size), -9 if kind == "qubo" else 1)
    if kind != "qubo":
        matrix = np.triu(matrix, 1) * (kind == "tsp" or random.random((size, size)) < 0.7)
        matrix = matrix + matrix.T
    labels = some_labels(random, size)
    if random.random() < 0.3:
        write_array(random, matrix, path, map(str, labels))
    else:
        write_frame(random, pd.DataFrame(matrix, labels, labels), path)
    found = read_problem(kind, path).instance.matrix
    return found.shape == matrix.shape and np.allclose(found, matrix)


def points_trial(random, path):
    size, axes = int(random.integers(4, 13)), pick(random, 2, 2, 2, 3)
    points = some_numbers(random, (size, axes), 0)
    if random.random() < 0.3:
        write_array(random, points, path, "xyz"[:axes])
    else:
        frame = pd.DataFrame(points, columns=pick(random, None, *[list("xyz"[:axes])] * 2))
        if random.random() < 0.3:
            frame.insert(0, pick(random, "name", "city"), NAMES[:size])
        write_frame(random, frame, path)
    found = read_problem("tsp", path).instance.matrix
    right = np.linalg.norm(points[:, None] - points, axis=2)
    return found.shape == right.shape and np.allclose(found, right)


def patterns_trial(random, path):
    count, size = int(random.integers(3, 9)), pick(random, 9, 12, 16, 25, 30, 64)
    ink = random.random((count, size)) < 0.5
    values = pick(random, 1 * ink, 2 * ink - 1, 1.0 * ink, 255 * ink)
    if random.random() < 0.3:
        write_array(random, values, path, [f"p{k}" for k in range(size)])
    else:
        frame = pd.DataFrame(pick(random, values, values, values, ink))
        frame = pick(random, frame, frame.add_prefix("pixel"))
        if random.random() < 0.5:
            labels = pick(random, NAMES[:count], random.integers(2, 10, count))
            frame.insert(pick(random, 0, size), pick(random, "label", "target", "y"), labels)
        write_frame(random, frame, path)
    return np.array_equal(read_patterns(path).spins > 0, ink)


TRIALS = [graph_trial, matrix_trial, points_trial, patterns_trial]


def outcome(trial, seed, path):
    try:
        return "same" if trial(np.random.default_rng(seed), path) else "misread"
    except InputError as error:
        return "refused" if "--" in str(error) else "refused with no option"


@pytest.mark.parametrize("trial", TRIALS)
def test_what_libraries_write_is_never_misread(trial, tmp_path):
    outcomes = {seed: outcome(trial, seed, tmp_path / "file") for seed in range(250)}
    assert {seed: what for seed, what in outcomes.items() if what not in ("same", "refused")} == {}
    assert Counter(outcomes.values())["refused"] < len(outcomes) / 10
