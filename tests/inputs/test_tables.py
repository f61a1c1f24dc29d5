"""Tables as other programs and people write them."""

import io
import json
import zipfile

import dimod
import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st

from hopfield_fpga import InputError, read_patterns, read_problem, solve, train
from hopfield_fpga.inputs.files import decode

TRIANGLE = [[0, 3, 5], [3, 0, 4], [5, 4, 0]]
ROWS = [[1, -1, -1, 1], [-1, 1, 1, 1], [1, 1, -1, -1]]


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "file").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "file"

    return save


@settings(max_examples=300)
@given(st.text("01,;\n -+#aZéüß€·█░■○□…\N{MINUS SIGN}\xa0東Ж~{}", max_size=12))
def test_unicode_is_never_garbled(text):
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("text", ["é", "Zoë Al\n", "São Paulo;Coût €\n1;2"])
def test_windows_text(text):
    assert decode(text.encode("cp1252")) == text


@pytest.mark.parametrize("kind", ["maxcut", "tsp"])
@pytest.mark.parametrize(
    "content",
    [
        '"from" "to" "weight"\n"1" "a" "b" 3\n"2" "a" "c" 5\n"3" "b" "c" 4\n',  # R
        '"V1" "V2" "V3"\n"1" 0 3 5\n"2" 3 0 4\n"3" 5 4 0\n',
        '"","New.York","X7","c"\n"7",3,0,4\n"New York",0,3,5\n"c",5,4,0\n',
        "Source,Target,Type,Id,Label,Weight\n1,2,Undirected,0,,3\n1,3,Undirected,1,,5\n"
        "2,3,Undirected,2,,4\n",  # Gephi
        "EndNodes_1,EndNodes_2,Weight\n1,2,3\n1,3,5\n2,3,4\n",  # MATLAB
        "# weight u v\n3 1 2\n5 1 3\n4 2 3\n",  # NumPy
        "Roads,,,\nDate:,2024-01-01,,\n,,,\n,from,to,Distance (km)\n,a,b,3\n,a,c,5\n,b,c,4\n",
        "| from | to | cost |\n|---|---|---|\n| a | b | 3 |\n| a | c | 5 |\n| b | c | 4 |\n",
        "(1, 2, 3)\n(1, 3, 5)\n(2, 3, 4)\n",
        "#a #b 3\n#a c 5\n#b c 4\n",
        "a b 3  # near\n#a c 9\na c 5\nb c 4\n",
        "1\t2\t3\n1 3\t5\n2\t3\t4\n",
        ",a,b,c\na,-,3,5\nb,,-,4\nc,,,-\n",
        "a,b,c,name,remark\n3,0,4,b,\n0,3,5,a,far\n5,4,0,c,\n",
        "row,source,target,weight\n0,a,b,3\n1,a,c,5\n2,b,c,4\n",
        "007,07,3\n007,7,5\n07,7,4\n",
        "01 02 3\n01 03 5\n02 03 4\n",
        "1 2 3\n1.0 3 5\n2 3.0 4\n",
        "007 07 {'weight': 3}\n007 7 {'weight': 5}\n07 7 {'weight': 4}\n",
        "Ayr\t\tElgin\t3\nAyr\t\tOban\t5\nElgin\tOban\t4\n",
        "a,Total,3\na,c,5\nTotal,c,4\n",
        "3 3\na b 3\na c 5\nb c 4\n",
        "3 3\n0 1 3\n0 2 5\n1 2 4\n",
        "3 3 1\n2 3 3 5\n1 3 3 4\n1 5 2 4\n",  # METIS
    ],
)
def test_one_triangle(saved, kind, content):
    instance = read_problem(kind, saved(content)).instance
    assert (instance.distances if kind == "tsp" else instance.couplings()).tolist() == TRIANGLE


@pytest.mark.parametrize(
    ("content", "option", "choice", "weights"),
    [
        ("person,friend\nann,bob\nbob,cy\n", "--header", {"header": True}, [1, 1]),
        ("3 2\n10 20\n20 30\n", "--header", {"header": True}, [1, 1]),
        ("0,1,2,7\n1,2,3,8\n2,2,4,9\n", "--columns", {"columns": "2-4"}, [7, 8, 9]),
        ("ann 31\nbob 45\n", "--columns 1,2", {"columns": "1,2"}, [1, 1]),
        ("who,age\nann,31\nbob,45\n", "--columns who,age", {"columns": "who,age"}, [1, 1]),
        (",2,3\n2,,4\n3,4,\n", "--no-header", {"header": False, "format": "matrix"}, [2, 3, 4]),
        ("0,1\n1,2\n", "--no-header", {"header": False}, [1, 1]),
        ("u,v,score\n1,2,5\n2,3,6\n", "--columns u,v,score", {"columns": "u,v,score"}, [5, 6]),
        ("u,v,cost,length\n1,2,5,7\n", "--columns u,v,length", {"columns": [1, 2, 4]}, [7]),
        ("id,friend,since\n1,2,5\n1,3,6\n", "--columns", {"columns": "id,friend"}, [1, 1]),
        ("0,5,7\n1,7,9\n", "--columns 2,3", {"columns": "2-3"}, [1, 1]),
        ("a;b;1.500\nb;c;750\n", "--decimal", {"decimal": ","}, [1500, 750]),
        ("u,v\n#a,b\nb,c\n", "--no-comments", {"comments": False}, [1, 1]),
        (",a,b,c\nx,0,2,0\ny,2,0,3\nz,0,3,0\n", "--columns 2-4", {"columns": "2-4"}, [2, 3]),
        ("1 2 {'foo': 5}\n", "--columns source,target,foo", {"columns": "u,v,foo"}, [5]),
    ],
)
def test_the_option_in_a_refusal_settles_it(saved, content, option, choice, weights):
    with pytest.raises(InputError, match=option):
        read_problem("maxcut", saved(content))
    assert (
        read_problem("maxcut", saved(content), **choice).instance.edges.weights.tolist() == weights
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("5\n", "two vertices"),
        ('{"a": 1}', "this is JSON"),
        ("[[0, 1], [1, 0]]", "this is JSON"),
        ("neurons = 64\nlanes = 8\n", "line 1: '=' is not the name of a vertex"),
        ("a: 1\nb: 2\n", "line 1: 'a:' is not the name of a vertex"),
        ("a -> b\nb -> c\n", "line 1: '->' is not the name of a vertex"),
        ("from,to\n-,-\na,b\nb,c\n", "line 2: '-' is not the name of a vertex"),
        ("from,to,cost\na,b,3\nb,c,4\nTotal,all,7\n", "line 4: 'Total' looks like a total"),
        ('from,to,note\na,b,"far\naway"\nb,c,\n', "line 2: a quoted cell holds a line break"),
        ("7\n1 2 3\n2 3 4\n", "line 1: a number stands alone"),
        ("0\n3 0\n5 4 0\n", "the rows form a triangle"),
        (b"PK\3\4" + bytes(26) + b"PK\5\6" + bytes(18), "a zip or .npz archive"),
        ("<html>\n<body>", "XML or HTML"),
        ("*Vertices 2\n1 a\n2 b\n", "Pajek"),
        (b"\x89PNG\r\n", "a picture"),
        (b"\x80\x04K\x01.", "a pickle"),
        ('<!DOCTYPE g [<!ENTITY a "b">]>\n<graphml>&a;</graphml>', "entities"),
        ("graph [\n" + "node [ id 1 ]\n" * 3000, "at least 3,000 variables"),
        ("# vartype=SPIN\n0 1 2\n1 2 x\n", "line 3: 'x'"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_other_files_are_named(saved, content, cause):
    with pytest.raises(InputError, match=cause):
        read_problem("qubo", saved(content))


def test_what_was_read_is_said(saved, hopfield, caplog):
    hopfield("solve", "maxcut", saved("id,from,to,cost\n0,a,b,2\n1,b,c,3\n"))
    assert "3 vertices and 2 edges, weights from the column `cost`" in caplog.text
    assert "left out the column(s) id" in caplog.text
    file = saved("p0,p1,p2,p3,class\n1,0,0,1,7\n")
    hopfield("train", file, "-o", file.with_suffix(".net"))
    assert "Read 1 pattern of 4 pixels; labels from the column `class`" in caplog.text


def test_a_matrix_as_numpy_prints_it(saved):
    assert read_problem("tsp", saved(str(np.array(TRIANGLE)))).instance.matrix.tolist() == TRIANGLE


def test_an_array_of_cities():
    cities = np.array([[0, 0], [3, 0], [3, 4]])
    assert read_problem("tsp", cities).instance.matrix.tolist() == TRIANGLE


def test_a_quarter_of_the_globe(saved):
    file = saved("lon,name,lat\n0,Null,0\n90,East,0\n10,Pole,90\n")
    assert solve("tsp", file, format="globe").objective == pytest.approx(3 * 10_007.557)


def test_absent_legs(saved):
    one_way = saved("from,to,km\na,b,10\nb,c,10\nc,a,10\nb,a,1\nc,b,1\n")
    with pytest.raises(InputError, match="c to a only one way: give --directed"):
        solve("tsp", one_way)
    assert solve("tsp", one_way, directed=True).objective == 30
    assert solve("tsp", one_way, directed=False).objective == 12
    assert solve("tsp", np.array([[0, 10, np.inf], [1, 0, 10], [10, 1, 0]])).objective == 30
    assert solve("tsp", {(0, 1): 0, (1, 2): 3, (0, 2): 4}).objective == 7
    stored_zero = scipy.sparse.coo_array(([0, 3, 4], ([0, 1, 0], [1, 2, 2])), (3, 3))
    assert solve("tsp", stored_zero).objective == 7
    with pytest.raises(InputError, match="no distance between 0 and 2"):
        solve("tsp", saved("4 4\n1 2 5\n2 3 4\n3 4 1\n4 1 1\n"))
    with pytest.raises(InputError, match="no tour can both enter and leave 0"):
        solve("tsp", nx.path_graph(3, nx.DiGraph))


@pytest.mark.parametrize("vartype", ["SPIN", "BINARY"])
@pytest.mark.parametrize("kind", ["qubo", "ising"])
def test_a_model_keeps_its_energies(saved, kind, vartype):
    model = dimod.generators.gnp_random_bqm(6, 0.7, vartype, random_state=1)
    model.offset = 2.5
    least = dimod.ExactSolver().sample(model).first.energy
    for source in (model, saved(json.dumps(model.to_serializable()))):
        answer = solve(kind, source)
        high = np.array(answer.solution) > 0
        state = np.where(high, 1, min(model.vartype.value))
        assert answer.objective == pytest.approx(least)
        assert model.energy((state, answer.problem.instance.labels)) == pytest.approx(least)


def test_frames():
    graph = nx.les_miserables_graph()
    matrix, edges = nx.to_pandas_adjacency(graph), nx.to_pandas_edgelist(graph)
    for frame in (matrix, matrix[::-1], matrix.reset_index(), edges, edges[::-1]):
        instance = read_problem("maxcut", frame).instance
        found = nx.from_numpy_array(instance.couplings(), nodelist=instance.labels)
        assert nx.utils.edges_equal(found.edges(data="weight"), graph.edges(data="weight"))
    memory = train(pd.DataFrame(ROWS[:2]).assign(target=[4, 7]))
    assert (memory.patterns.tolist(), list(memory.labels)) == (ROWS[:2], ["4", "7"])


@pytest.mark.parametrize(
    "content",
    [
        '"V1" "V2" "V3" "V4"\n"1" 1 0 0 1\n"2" 0 1 1 1\n"3" 1 1 0 0\n',
        "0,1,2,3,y\n1,0,0,1,0\n0,1,1,1,1\n1,1,0,0,0\n",
        "p3,p2,p1,p0,is_cat\n1,0,0,1,0\n1,1,1,0,1\n0,0,1,1,0\n",
        "a,b,class_id,c,d\n16,0,3,0,16\n0,16,90,16,16\n16,16,5,0,0\n",
        "a,b,c,d,label\n-,-,-,-,-\n1,0,0,1,7\n0,1,1,1,8\n1,1,0,0,9\n",
        "name;a;b;c;d\nunit;-;-;-;-\nx;1;0;0;1\ny;0;1;1;1\nz;1;1;0;0\n",
        "[[1 0 0 1]\n [0 1 1 1]\n [1 1 0 0]]\n",
        "1.000;0.000;0.000;1.000\n0.000;1.000;1.000;1.000\n1.000;1.000;0.000;0.000\n",
        "1\t0\t0\t1\n0\t1\t1\t1\n1\t1\t0\t0\n".encode("utf-16"),
    ],
)
def test_labels_are_never_pixels(saved, content):
    assert read_patterns(saved(content)).levels.tolist() == ROWS


def test_a_class_with_no_heading(saved):
    patterns = read_patterns(saved("1,0,0,0,1,0,0,0,1,7\n0,1,0,0,1,0,0,1,0,3\n"))
    assert (patterns.shape, patterns.labels) == ((9,), ("7", "3"))
    greys = saved("7,16,0,0,0,9,0,0,2,16\n3,0,16,0,4,16,0,0,16,0\n")
    with pytest.raises(InputError, match="--columns 2-10 or --columns 1-9"):
        read_patterns(greys)
    assert read_patterns(greys, columns="2-10").labels == ("7", "3")


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_sheets(saved):
    file = saved(workbook(about=[["Our roads"]], roads=TRIANGLE))
    instance = read_problem("tsp", file).instance
    assert (instance.matrix.tolist(), instance.notes) == (TRIANGLE, ["left out the sheet 'about'"])
    file = saved(workbook(roads=TRIANGLE, cues=ROWS))
    with pytest.raises(InputError, match="--sheet"):
        read_patterns(file)
    assert read_patterns(file, sheet="cues").levels.tolist() == ROWS


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (lambda: " " * 2**25, "unpacks to over 32 MiB"),
        (lambda: "<row>" + "<c/>" * 2**21 + "</row>", "too many cells"),
        (lambda: '<row><c r="XFD1"><v>1</v></c></row>' * 300, "too many cells"),
        (lambda: '<!ENTITY a "b">', "entities"),
    ],
)
def test_a_small_workbook_cannot_fill_the_memory(saved, rows, cause):
    plain = zipfile.ZipFile(io.BytesIO(workbook()))
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as packed:
        for name in plain.namelist():
            packed.writestr(
                name, plain.read(name).decode().replace("</sheetData>", rows() + "</sheetData>")
            )
    with pytest.raises(InputError, match=cause):
        read_problem("maxcut", saved(file.getvalue()))
