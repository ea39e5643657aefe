"""What every result of a public function can do."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

from evalsite.common.json_form import json_form

if TYPE_CHECKING:
    from pandas import DataFrame


class Result(ABC):
    """Shows as a table in a notebook and at the prompt."""

    @abstractmethod
    def _described(self) -> object:
        """The result in the shape of its JSON, which may still hold structs, tuples and NaN."""

    @abstractmethod
    def records(self) -> list[dict[str, Any]]:
        """The rows of the result's main table."""

    def to_dict(self) -> dict[str, Any]:
        """The JSON that the command prints."""
        return json_form(self._described())

    def to_frame(self) -> "DataFrame":
        from pandas import DataFrame

        return DataFrame(self.records())

    def __repr__(self) -> str:
        return self.to_frame().to_string(index=False, float_format="{:.4f}".format)

    def _repr_html_(self) -> str:
        return self.to_frame().to_html(index=False, float_format="{:.4f}".format, border=0)
