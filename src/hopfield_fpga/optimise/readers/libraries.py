"""Graphs and quadratic models, and the files in which networkx and dimod keep them."""

import io
import json
import re
from collections.abc import Hashable, Mapping
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from hopfield_fpga.core.network import real_array
from hopfield_fpga.inputs.choices import Choices
from hopfield_fpga.inputs.files import MOST_PARSED_BYTES, parsing
from hopfield_fpga.inputs.text import Text
from hopfield_fpga.optimise.instance import QUADRATIC, Instance, size_fault, summed
from hopfield_fpga.optimise.readers.columns import role, weight_among
from hopfield_fpga.optimise.readers.tables import from_edges
from hopfield_fpga.support.errors import InputError

VARTYPE = re.compile(r"^[ \t]*#.*?vartype\s*[:=]\s*(SPIN|BINARY)", re.IGNORECASE | re.MULTILINE)


def read_graph(text: Text, format: str, kind: str) -> Instance:
    import networkx

    content = _parsable(text)
    if format in ("adjlist", "edge-attributes"):  # the parsers are slow, so the size comes first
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
    edges, default = list(graph.edges(data=True)), graph.graph.get("edge_default", {})
    kept = {name for *_, data in edges for name, value in data.items() if isinstance(value, Real)}
    names = {str(name): name for *_, data in edges for name in data}
    numeric = sorted(name for name in names if names[name] in kept or role(name) == "weight")
    if choices.columns is None:
        name = weight_among(source, "source,target", numeric, kind)
    elif (name := [*choices.column_list[2:], None][0]) and name not in names:
        raise InputError(f"{source}: no edge has the attribute {name!r}")
    values = [data.get(names.get(name or ""), default.get(name, 1)) for *_, data in edges]
    listed = format in (
        "adjlist",
        "edge-attributes",
    )  # their lines follow the rules of any edge list
    weights = real_array(f"{source}: the edge weights", values) if name or not listed else None
    ends = [edge[:2] for edge in edges]
    directed = choices.directed if listed or choices.directed is not None else graph.is_directed()
    if listed and all(vertex.isdecimal() and len(vertex) < 19 for vertex in graph):
        ends = [(int(one), int(other)) for one, other in ends]
        graph = sorted(set(map(int, graph)))
    instance = from_pairs(source, format, list(graph), ends, weights, directed, kind)
    if not listed and instance.links and not graph.is_directed():
        instance = replace(instance, matrix=summed(len(graph), instance.links))
    unused = [other for other in numeric if other != name]
    instance.notes.extend([f"left out the attribute(s) {','.join(unused)[:200]}"] * bool(unused))
    return replace(instance, origin=f"weights from the attribute `{name}`" * bool(name))


def from_dictionary(terms: Mapping[Any, Any], kind: str, choices: Choices) -> Instance:
    """`{(i, j): weight}` follows the rules of an edge list."""
    if not all(isinstance(pair, tuple) and len(pair) == 2 for pair in terms):
        raise InputError("the dictionary's keys must be pairs, as in {(i, j): weight}")
    labels = list(dict.fromkeys(vertex for pair in terms for vertex in pair))
    labels = sorted(labels) if all(isinstance(label, Real) for label in labels) else labels
    weights = real_array("the dictionary's weights", list(terms.values()))
    if weights.ndim != 1:
        raise InputError("each of the dictionary's weights must be one number")
    source = "the dictionary"
    return from_pairs(source, "dictionary", labels, terms, weights, choices.directed, kind)


def from_pairs(source: str, format: str, labels: list[Hashable], ends: Any, *rest: Any) -> Instance:
    places = {label: place for place, label in enumerate(labels)}
    pairs = np.array([places[vertex] for pair in ends for vertex in pair], np.int64)
    return from_edges(source, format, labels, pairs.reshape(-1, 2), *rest)


def read_model(text: Text, kind: str) -> Instance:
    import dimod

    with parsing(text.name, "binary quadratic model"):
        data = json.loads(_parsable(text))
        places = [*data["quadratic_head"], *data["quadratic_tail"]]
        if not all(0 <= place < len(data["variable_labels"]) for place in places):
            raise text.error(None, "a coupling names a variable that is not there")
        if len(data["linear_biases"]) != len(data["variable_labels"]):
            raise text.error(None, "there must be one linear bias for each variable")
        return from_model(dimod.BQM.from_serializable(data), kind, text.name)


def read_coo(text: Text, terms: Instance, kind: str) -> Instance:
    """The lines are read as a table, since dimod's reader skips those that it does not expect."""
    import dimod

    if not (vartype := VARTYPE.search(text.content)):
        raise text.error(None, "there is no line `# vartype=SPIN` or `# vartype=BINARY`")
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
