"""How a model's predictions have turned out."""

import json
from collections.abc import Iterator, Mapping
from typing import Any


class Report(Mapping[str, Any]):
    """The keys and values of `driftline run --json`. Printed, it is that command's summary.

    >>> from driftline import Classifier
    >>> model = Classifier()
    >>> model.learn_one({"wind": 0.2}, True)
    >>> model.report()["rows"]
    1
    """

    def __init__(self, values: str, text: str, html: str, warnings: list[str]) -> None:
        self._values: dict[str, Any] = json.loads(values) | {"warnings": warnings}
        self._text = "\n".join([text, *(f"warning: {warning}" for warning in warnings)])
        self._html = html

    def html(self) -> str:
        """The page of `driftline run --report`, with the error over time and its task's figures."""
        return self._html

    def __getitem__(self, key: str) -> Any:
        return self._values[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return self._text
