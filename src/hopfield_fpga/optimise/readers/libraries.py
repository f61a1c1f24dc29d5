"""Graphs and quadratic models, and the files in which networkx and dimod keep them."""

import io
import json
import re
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from hopfield_fpga.core.network import real_array
from hopfield_fpga.inputs.choices import Choices
from hopfield_fpga.inputs.files import parsing
from hopfield_fpga.inputs.text import MOST_PARSED_BYTES, Text
from hopfield_fpga.optimise.instance import QUADRATIC, Instance, Links, size_fault, summed
from hopfield_fpga.optimise.readers.detection import MARKS
from hopfield_fpga.optimise.readers.links import differ_by_zeros, from_links
from hopfield_fpga.optimise.readers.roles import role, weight_among
from hopfield_fpga.optimise.readers.tables.layouts import read_table
from hopfield_fpga.protocol import Integers
from hopfield_fpga.support.errors import InputError

LISTS = ("adjlist", "edge-attributes")  # their lines follow the rules of any edge list


def read_library_format(text: Text, format: str, kind: str) -> Instance:
    if format == "dimod":
        return _read_model(text, kind)
    return _read_coo(text, kind) if format == "coo" else _read_graph(text, format, kind)


def _read_graph(text: Text, format: str, kind: str) -> Instance:
    import networkx

    content = _parsable(text)
    if format in LISTS:  # the parsers are slow, so the size comes first
        declared = len({re.split(r"[\s,;]", line, maxsplit=1)[0] for line in text.lines})
    else:
        declared = len(re.findall(r"<node\s|\bnode\s*\[", content))
    if declared and (fault := size_fault(declared)):
        raise text.error(None, fault.replace("has", "has at least", 1))
    with parsing(text.name, f"{format} file"):
        if format == "graphml":
            graph = networkx.parse_graphml(content)
        elif format == "gexf":
            graph = networkx.read_gexf(io.StringIO(content))
        elif format == "gml":
            labelled = re.search(r"node\s*\[[^\]]*\blabel\b", content)
            graph = networkx.parse_gml(content, label="label" if labelled else None)
        elif format == "node-link":
            data = json.loads(content)
            edges = "links" if "links" in data else "edges"
            node_link = partial(networkx.node_link_graph, edges=edges)
            graph = (networkx.adjacency_graph if "adjacency" in data else node_link)(data)
            if len(graph) != len(data["nodes"]):
                raise text.error(None, "an edge names a vertex that is not among the nodes")
        elif format == "adjlist":
            parse = networkx.parse_multiline_adjlist if "{" in content else networkx.parse_adjlist
            graph = parse(iter(_literal_lines(text)), comments="\0")
        else:
            lines = _literal_lines(text)
            mark = lines[-1].partition("{")[0][-1:].strip() or None
            graph = networkx.parse_edgelist(lines, None, mark, networkx.MultiDiGraph)
            if graph.number_of_edges() != len(lines):
                raise text.error(None, "every line must hold two vertices and a dictionary")
    return from_graph(graph, kind, text.choices, text.name, format)


def from_graph(
    graph: Any, kind: str, choices: Choices, source: str = "the graph", format: str = "networkx"
) -> Instance:
    """An edge's attributes follow the rules of a table's columns. A missing weight is 1."""
    edges = [(one, other, _named(data)) for one, other, data in graph.edges(data=True)]
    name, unused = _weight_attribute([data for *_, data in edges], kind, choices, source)
    default = graph.graph.get("edge_default", {}).get(name, 1)
    weights = real_array(f"{source}: the edge weights", [e[2].get(name, default) for e in edges])
    labels, ends, is_list = list(graph), [edge[:2] for edge in edges], format in LISTS
    are_numbered = is_list and all(re.fullmatch(r"\d{1,18}", label) for label in labels)
    if are_numbered and not differ_by_zeros(labels):
        labels, ends = sorted(set(map(int, labels))), [tuple(map(int, pair)) for pair in ends]
    directed = choices.directed
    if directed is None and not is_list:
        directed = graph.is_directed()
    links = Links(_places(labels, ends), weights, directed)
    instance = from_links(source, format, labels, links, kind, weighted=bool(name) or not is_list)
    if not is_list and not graph.is_directed():
        instance = replace(instance, matrix=summed(len(labels), links))
    if unused:
        instance.notes.append(f"left out the attribute(s) {','.join(unused)[:200]}")
    return replace(instance, origin=f"weights from the attribute `{name}`" if name else "")


def _named(attributes: Mapping[Any, Any]) -> dict[str | None, Any]:
    return {str(name): value for name, value in attributes.items()}


def _weight_attribute(
    edges: list[dict[Any, Any]], kind: str, choices: Choices, source: str
) -> tuple[str | None, list[str]]:
    """The attribute that holds the weights, if any, and the other attributes of numbers."""
    names = {name for data in edges for name in data}
    numeric = {name for data in edges for name, value in data.items() if isinstance(value, Real)}
    numeric |= {name for name in names if role(name) == "weight"}
    if choices.columns is None:
        weight = weight_among(source, "source,target", sorted(numeric), kind)
    else:
        weight = choices.column_list[2] if len(choices.column_list) > 2 else None
    if weight and weight not in names:
        raise InputError(f"{source}: no edge has the attribute {weight!r}")
    return weight, sorted(numeric - {weight})


def from_dictionary(terms: Mapping[Any, Any], kind: str, choices: Choices) -> Instance:
    """`{(i, j): weight}` follows the rules of an edge list."""
    if not all(isinstance(pair, tuple) and len(pair) == 2 for pair in terms):
        raise InputError("the dictionary's keys must be pairs, as in {(i, j): weight}")
    labels = list(dict.fromkeys(vertex for pair in terms for vertex in pair))
    labels = sorted(labels) if all(isinstance(label, Real) for label in labels) else labels
    weights = real_array("the dictionary's weights", list(terms.values()))
    if weights.ndim != 1:
        raise InputError("each of the dictionary's weights must be one number")
    links = Links(_places(labels, terms), weights, choices.directed)
    return from_links("the dictionary", "dictionary", labels, links, kind, weighted=True)


def _places(labels: list[Hashable], ends: Iterable[Any]) -> Integers:
    places = {label: place for place, label in enumerate(labels)}
    return np.array([places[vertex] for pair in ends for vertex in pair], np.int64).reshape(-1, 2)


def _read_model(text: Text, kind: str) -> Instance:
    import dimod

    with parsing(text.name, "binary quadratic model"):
        data = json.loads(_parsable(text))
        places = [*data["quadratic_head"], *data["quadratic_tail"]]
        if not all(0 <= place < len(data["variable_labels"]) for place in places):
            raise text.error(None, "a coupling names a variable that is not there")
        if len(data["linear_biases"]) != len(data["variable_labels"]):
            raise text.error(None, "there must be one linear bias for each variable")
        return from_model(dimod.BQM.from_serializable(data), kind, text.name)


def _read_coo(text: Text, kind: str) -> Instance:
    """The lines are read as a table, since dimod's reader skips those that it does not expect."""
    import dimod

    if not (vartype := re.search(MARKS["coo"], text.content, re.IGNORECASE | re.MULTILINE)):
        raise text.error(None, "there is no line `# vartype=SPIN` or `# vartype=BINARY`")
    as_edges = replace(text.choices, format="edges", header=False, columns="1-3")
    terms = read_table(text.having(as_edges), kind)
    linear = terms.matrix.diagonal()
    model = dimod.BinaryQuadraticModel(
        linear, terms.matrix - np.diag(linear), 0, vartype[1].upper()
    )
    return replace(from_model(model, kind, text.name), format="coo", labels=terms.labels)


def from_model(model: Any, kind: str, source: str = "the model") -> Instance:
    """In the variables of the kind, with x = (s + 1) / 2. The objective is the model's energy."""
    import dimod

    if kind not in QUADRATIC or not isinstance(model, dimod.BinaryQuadraticModel):
        raise InputError(f"{source}: dimod's binary quadratic models are solved as qubo or ising")
    if fault := size_fault(len(labels := list(model.variables))):
        raise InputError(f"{source}: {fault}")
    # In double precision, so that the change of variables rounds nothing away.
    changed = dimod.BinaryQuadraticModel(model, dtype=np.float64)
    changed.change_vartype(dimod.SPIN if kind == "ising" else dimod.BINARY)
    linear, (rows, columns, couplings), offset = changed.to_numpy_vectors(labels)[:3]
    matrix = np.diag(linear)
    matrix[np.minimum(rows, columns), np.maximum(rows, columns)] = couplings
    matrix = real_array(f"{source}: the biases", matrix)
    offset = float(real_array(f"{source}: the offset", offset))
    origin = f"from a {model.vartype.name} model with offset {model.offset:g}"
    return Instance(matrix, "dimod", source, labels, offset=offset, origin=origin)


def _literal_lines(text: Text) -> list[str]:
    """networkx reads only Python's literals: neither NumPy's `np.int64(2)` nor JSON's `true`."""
    lines = (re.sub(r"np\.\w+\(([^()]*)\)", r"\1", line) for line in text.lines)
    return [re.sub(r'(?<=":) ?(true|false|null)\b', r'"\1"', line) for line in lines]


def _parsable(text: Text) -> str:
    if len(text.content) > MOST_PARSED_BYTES or len(text.file_lines) > 2**20:
        raise text.error(None, f"this format may hold {MOST_PARSED_BYTES >> 20} MiB in 2^20 lines")
    if "<!ENTITY" in text.content:
        raise text.error(None, "XML entities are not supported")
    return text.content.lstrip()
