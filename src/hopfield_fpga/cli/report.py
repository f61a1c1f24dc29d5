"""What a verb prints."""

import json
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Report:
    text: str  # for people
    data: dict[str, Any]  # for --json
    failed: bool = False  # a check failed: exit status 1

    def show(self, as_json: bool) -> None:
        print(json.dumps(self.data, allow_nan=False) if as_json else self.text, flush=True)
