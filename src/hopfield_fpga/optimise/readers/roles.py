"""What a column's or an attribute's name says that it holds."""

import re
from collections.abc import Sequence

from hopfield_fpga.support.errors import InputError

THING = "(node|vertex|city|id|idx|index|name|var|variable|spin)*"
PATTERNS = {
    "source": rf"{THING}(source|src|from|origin|tail|start|u|i|row){THING}|(node|vertex|city)(1|a)",
    "target": rf"{THING}(target|tgt|dst|dest|destination|to|head|end|v|j|col|column){THING}"
    "|(node|vertex|city)(2|b)",
    "weight": r"(edge)?(weights?|wt|w|value|val|cost|dist|distance|length|coupling|bias|coeff?"
    r"|coefficient|strength|count|freq|[qd]|[jqwd]ij)(km|m|miles)?|km|miles",
    "x": r"(pos|coord)?x(pos|coord|coordinate|km|m)?|east(ing)?",
    "y": r"(pos|coord)?y(pos|coord|coordinate|km|m)?|north(ing)?",
    "z": r"(pos|coord)?z(pos|coord|coordinate|km|m)?",
    "latitude": r"lat|latitude",
    "longitude": r"lon|lng|long|longitude",
    "other": r"(edge|node|city)?(id|key|index|label|name|type)|time(stamp|set)|date|year"
    r"|unnamed\d+",
}
MOST_NAMES = 50  # a longer header is a matrix's
UNWEIGHTED = ("vertex-cover", "independent-set", "clique", "coloring")


def role(name: str) -> str | None:
    """Letter case, punctuation and a unit in brackets make no difference."""
    word = re.sub(r"[(\[].*|[\W_]", "", name[:100].lower())
    return next((role for role, pattern in PATTERNS.items() if re.fullmatch(pattern, word)), None)


def is_known(names: list[str]) -> bool:
    """One word such as `to` may be a name, but hardly two."""
    return len({role(name) for name in names[:MOST_NAMES]} - {None}) > 1


def weight_among(source: str, ends: str, names: Sequence[str], kind: str) -> str | None:
    """Which of the numeric columns or attributes `names` is the weight, if any."""
    known = [name for name in names if role(name) == "weight"]
    known = [name for name in known if name.lower() == "weight"] or known
    if len(known) == 1:
        return known[0]
    doubtful = known or [name for name in names if role(name) != "other"]
    if doubtful and kind not in UNWEIGHTED:
        options = " or ".join(f"--columns {ends},{name[:40]}" for name in doubtful[:4])
        cause = f"give {options}, or for weights of 1 --columns {ends}"
        raise InputError(f"{source}: cannot tell which are the weights: {cause}")
    return None
