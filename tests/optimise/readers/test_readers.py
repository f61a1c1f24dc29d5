import csv
import gzip
import re

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st

from hopfield_fpga import InputError, read_problem, solve
from hopfield_fpga.inputs import files
from hopfield_fpga.inputs.choices import Choices
from hopfield_fpga.optimise.readers import FORMATS, read_instance

# The same weighted graph in each format.
GRAPH = np.array([[0, 2, 0, 1.5], [2, 0, -3, 0], [0, -3, 0, 4], [1.5, 0, 4, 0]])
FILES = {
    "rudy": "4 4\n1 2 2\n3 2 -3\n3 4 4\n1 4 1.5\n",
    "orlib": "1\n4 4\n1 2 2\n2 3 -3\n3 4 4\n1 4 1.5\n",
    "qbsolv": "c a graph\np qubo 0 4 0 4\n0 1 2\nc between\n2 1 -3\n2 3 4\n0 3 1.5\n",
    "dimacs": "c a graph\np edge 4 4\ne 1 2 2\ne 2 3 -3\ne 3 4 4\ne 1 4 1.5\n",
    "mtx": "%%MatrixMarket matrix coordinate real symmetric\n"
    "4 4 4\n2 1 2\n3 2 -3\n4 3 4\n4 1 1.5\n",
    "edges": "10 20 2\n20 30 -3\n30 45 4\n10 45 1.5\n",
    "matrix": "0 2 0 1.5\n2 0 -3 0\n0 -3 0 4\n1.5 0 4 0\n",
    "tsplib": "TYPE : TSP\nDIMENSION : 4\nEDGE_WEIGHT_TYPE : EXPLICIT\n"
    "EDGE_WEIGHT_FORMAT : UPPER_ROW\nEDGE_WEIGHT_SECTION\n2 0 1.5 -3\n0 4\nEOF\n",
}
CITIES = "DIMENSION: 3\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 3 0\n3 3 4\n"
HABITS = {
    "clean": lambda s: s,
    "windows": lambda s: "\ufeff" + s.replace("\n", " \r\n").rstrip(),
    "old mac": lambda s: s.replace("\n", "\r"),
    "blank lines": lambda s: "\n" + s.replace("\n", "\n\n  "),
    "tabs": lambda s: s.replace(" ", "\t"),
    "commas": lambda s: s.replace(" ", ",") + ",,\n",
    "european": lambda s: s.replace(" ", ";").replace(".", ","),
    "letter case": str.swapcase,
    "comments": lambda s: s + "# the end\n",
    "title": lambda s: "My graph\n\n" + s,
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("readers") / "problem"

    def run(content, kind="maxcut", **options):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_instance(path, kind, Choices(**options))

    return run


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("format", FILES)
def test_every_format_as_people_save_it(read, format, habit):
    instance = read(HABITS[habit](FILES[format]))
    assert instance.format == format
    assert np.array_equal(instance.couplings(), GRAPH)


@pytest.mark.parametrize("format", FILES)
def test_gzip(read, format):
    assert np.array_equal(read(gzip.compress(FILES[format].encode())).couplings(), GRAPH)


@pytest.mark.parametrize(
    "content",
    [
        "source,target,weight\n1,2,2\n2,3,-3\n3,4,4\n1,4,1.5\n",
        "Weight;From;To\n2;a;b\n-3;b;c\n4;c;d\n1,5;a;d\n",
        ',source,target,weight,note\n0,1,2,2,"a, b"\n1,2,3,-3,\n2,3,4,4,x\n3,1,4,1.5,y\n',
        'New York,Oslo,2\nOslo,Lima,-3\nLima,"Paris, TX",4\nNew York,"Paris, TX",1.5\n',
        "one other strength\n0 1 2\n1 0 2\n1 2 -3\n2 3 4\n0 3 1.5\n",
        "u v 2\nv w -3\nw x 4\nu x 1.5\n",
        "0 1 {'weight': 2}\n1 2 {'weight': -3}\n2 3 {'weight': 4}\n0 3 {'weight': 1.5}\n",
        "4 4 J\n1 2 2e0\n3 2 -3\n3 4 4\n1 4 1.5",
        "w,x,y,z\n0,2,0,1.5\n2,0,-3,0\n0,-3,0,4\n1.5,0,4,0\n",
        ",a,b,c,d\na,0,2,0,1.5\nb,2,0,-3,0\nc,0,-3,0,4\nd,1.5,0,4,0\n",
        ",0,1,2,3\n0,0,2,0,1.5\n1,2,0,-3,0\n2,0,-3,0,4\n3,1.5,0,4,0\n",
    ],
)
def test_tables(read, content):
    assert np.array_equal(read(content).couplings(), GRAPH)


@pytest.mark.parametrize(
    "content",
    [
        "p edge 3 4\ne 1 2\ne 2 1\ne 2 3\ne 3 2\n",
        "p col 3 2\ne 1 2\ne 2 1\ne 2 3\ne 3 2\n",
        "1 2\n2 1\n2 3\n2 3\n",
        "a b\nb c\n",
        "Zo\u00eb Al\nZoe\u0308 Bo\n",
        "from to\nann bob\nbob cy\n",
    ],
)
def test_an_unweighted_edge_counts_once(read, content):
    assert read(content).edges.weights.tolist() == [1, 1]


def test_which_entries_count_twice(read):
    assert read("2 2\n1 1 5\n1 2 3\n", "qubo").matrix.tolist() == [[5, 3], [3, 0]]
    assert read("p qubo 0 2 1 1\n0 0 5\n0 1 3\n", "qubo").matrix.tolist() == [[5, 3], [0, 0]]
    assert read("0 0 5\n0 1 3\n", "qubo").matrix.tolist() == [[5, 3], [0, 0]]


@pytest.mark.parametrize(
    "content",
    [
        CITIES,
        "x,y\n0,0\n3,0\n3,4\n",
        "y;x;name\n0;0;a\n0;3,000;b\n4,0;3;c\n",
        "0 0\n3 0\n3 4\n",
        "Ayr 0 0\nElgin 3 0\nOban 3 4\n",
        "0 3 5\n3 0 4\n5 4 0\n",
    ],
)
def test_cities(read, content):
    assert read(content, "tsp").matrix.tolist() == [[0, 3, 5], [3, 0, 4], [5, 4, 0]]


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("matrix", [GRAPH, np.triu(GRAPH + 1)])
def test_matrix_market_as_scipy_writes_it(tmp_path, sparse, matrix):
    scipy.io.mmwrite(tmp_path / "m.mtx", scipy.sparse.coo_array(matrix) if sparse else matrix)
    assert np.array_equal(read_instance(tmp_path / "m.mtx").matrix, matrix)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no data"),
        (
            "4 3\n1 2 1\n2 3 1\n",
            "line 1: the header promises 3 entries, but there are 2: .* cut off",
        ),
        ("4 2\n1 2 1\n2 3", "line 3: expected 3 cells.* cut off"),
        ("4 1\n1 2 1\n2 3 1\n", "promises 1 entries, but there are 2"),
        ("4 9\n1 2\n2 3\n", "cut off"),
        ("4 2\n\n1 2 1\n2 5 1\n", "line 4: id 5 is not a whole number from 1 to 4"),
        ("4 2\n0 2 1\n2 4 1\n", "line 2: id 0"),
        ("4 2\n1 2 1\n2 3 NaN\n", "line 3: 'NaN' is not a finite number"),
        ("4 2\n1 2 x\n2 3 1\n", "line 2: 'x' is not a finite number"),
        ("4 2\n1;2;1,500\n2;3;1\n", "line 2: the mark in 1,500"),
        ("4 2\n1;2;1.500\n2;3;0,5\n", "line 2: the mark in 1.500"),
        ("from,to\nAnn,Bob\nbob,Cy\n", "line 3: 'bob' and 'Bob' may be one vertex"),
        ("from,to\nAnn,B\n**B**,Cy\n", "line 3: .*B.* and 'B' may be one vertex"),
        ("source,target,weight\n1,2,\n2,3,1\n", "line 2: '' is not a finite"),
        ("2,0,3,0\n0,3,0,4\n1,0,4,0\n", "square"),
        ("9 8\n1 2\n2 3\n", "line 1: as counts.*--no-header"),
        ("1 2\n2 3\nnan 4\n", "line 3: 'nan'"),
        ("1,2,1\n2,,1\n", "line 2: '' is not"),
        ("3 2\n1 2\n1 3\n", "cannot tell.*\n.*--format rudy.*\n.*--format edges"),
        ("0 1 1\n1 0 1\n1 1 0\n", "\n.*--format matrix.*\n.*--format edges"),
        ("2\n2 1\n1 2 3\n", "promises 2 problems"),
        ("p edge 3 2\ne 1 2\n", "cut off"),
        ("p edge 3 1\ne 1 4\n", "line 2: id 4"),
        ("p edge 3 1\nn 1 7\ne 1 2\n", "weights on vertices"),
        ("# Nodes: 3 Edges: 5\n1 2\n2 3\n", "cut off"),
        ("%%MatrixMarket matrix coordinate complex general\n1 1 1\n1 1 1 1\n", "complex"),
        ("%%MatrixMarket matrix coordinate real general\n2 3 0\n", "square"),
        (CITIES.replace("3 3 4\n", ""), "promises 3 cities"),
        (CITIES.replace("3 3 4", "2 3 4"), "listed twice"),
        (CITIES.replace("EUC_2D", "XRAY1"), "line 2: expected one of EUC_2D"),
        ("TYPE: CVRP\n" + CITIES, "one of TSP, ATSP"),
        (FILES["tsplib"].replace("0 4\n", ""), "promises 6 distances"),
        (gzip.compress(FILES["rudy"].encode(), mtime=0)[:-9], "gzip file: it is cut off"),
        (FILES["rudy"].encode("utf-16-le"), "not text"),
    ],
)
def test_refusals_name_the_cause(read, content, cause):
    with pytest.raises(InputError, match=f"problem.*{cause}"):
        read(content)


@pytest.mark.parametrize(
    "content",
    [
        "1000000000 1\n1 2 1\n",
        "1\n1000000000 1\n1 2 1\n",
        "p edge 1000000000 1\ne 1 2\n",
        "p qubo 0 1000000000 0 1\n1 2 1\n",
        "%%MatrixMarket matrix array real general\n1000000000 1000000000\n1\n",
        CITIES.replace(": 3", ": 1000000000"),
    ],
)
def test_a_billion_variables_are_refused(read, content):
    with pytest.raises(InputError, match=r"line \d: the problem has 1,000,000,000 variables"):
        read(content)


def test_the_size_limit_holds_after_unpacking(read, monkeypatch):
    monkeypatch.setattr(files, "MOST_TEXT_BYTES", 2**20)
    with pytest.raises(InputError, match="more than 1 MiB"):
        read(gzip.compress(b"1 2\n" * 2**19))


SCRAPS = ["", " ", "\n", ",", ";", '"', "-1", "0", "1", "7", "1e400", "1e99", "nan", "0.5", "x"]
SCRAPS += ["9" * 30, "p", "e", "c", "EOF", "#", "\t", ":", "²", "source", "y", "\x0c", "1e-320"]


@settings(max_examples=800)
@given(
    st.sampled_from([*FILES.values(), CITIES, "source,target\na,b\nb,c\n", "x,y\n0,0\n3,0\n"]),
    st.lists(st.tuples(st.integers(0, 80), st.sampled_from(SCRAPS)), max_size=4),
    st.integers(0, 250),
    st.none() | st.sampled_from(list(FORMATS)),
    st.sampled_from(["maxcut", "qubo", "tsp"]),
)
@pytest.mark.filterwarnings("error")
def test_a_damaged_file_gives_a_matrix_or_a_message(read, content, edits, length, format, kind):
    tokens = re.split(r"([\s,])", content)
    for place, scrap in edits:
        tokens[place % len(tokens)] = scrap
    try:
        matrix = read("".join(tokens)[:length], kind, format=format).matrix
    except InputError as error:
        assert "problem" in str(error)
    else:
        assert matrix.shape == (len(matrix), len(matrix)) and np.isfinite(matrix).all()


def test_one_qubo_in_three_formats(public_data):
    sparse = solve("qubo", public_data / "biqmac/beasley/bqp50-1.sparse")
    library = solve("qubo", public_data / "biqmac/orlib/bqp50.txt")
    qbsolv = solve("qubo", public_data / "qubo/qbsolv/bqp50_1.qubo", maximize=True)
    assert (sparse.objective, library.objective, qbsolv.objective) == (-2098, 2098, 2098)
    assert solve("qubo", public_data / "biqmac/orlib/bqp50.txt", index=10).objective == 3507


def test_public_sizes_and_optimal_tours(public_data):
    tours = 0
    for row in csv.DictReader((public_data / "best_known.csv").read_text().splitlines()):
        path = public_data / row["file"].partition("#")[0]
        if path.suffix in (".lp", ".dat", ".cnf"):
            with pytest.raises(InputError, match=r"this is a .*(program|problem)"):
                read_instance(path)
            continue
        instance = read_instance(path)
        assert instance.size == int(row["n"]), path
        if (optimal := path.with_suffix(".opt.tour")).exists():
            cities = optimal.read_text().split("TOUR_SECTION")[1].split()[: instance.size]
            tour = np.array(cities, int) - 1
            assert instance.matrix[tour, np.roll(tour, -1)].sum() == int(row["best_known"]), path
            tours += 1
    assert tours


@pytest.mark.parametrize(
    ("kind", "name", "cause"),
    [
        ("qubo", "qubo/dimod/coo_qubo.qubo", "cut off"),
        ("clique", "dimacs/snap/CA-GrQc.txt", "5,242 variables"),
        ("tsp", "tsplib/dsj1000.tsp", "1,000,000 neurons"),
    ],
)
def test_public_files_that_must_be_refused(public_data, kind, name, cause):
    with pytest.raises(InputError, match=cause):
        read_problem(kind, public_data / name)
