"""The 13 models that Eiselen (2013) fitted and printed."""

from functools import cache
from importlib.resources import files
from typing import Literal

import msgspec

from evalsite.common.errors import InputError
from evalsite.reliability.portable.linear import LinearModel
from evalsite.reliability.portable.prediction import FORMAT_VERSION, Query


class PublishedModel(LinearModel, frozen=True, kw_only=True, tag="published"):
    format: int = FORMAT_VERSION
    method: Literal["classic", "published"] = "published"
    citation: str
    symbol: str
    # Where the thesis prints the model, and how many predictions it prints to check it by.
    tables: str
    table_rows: int
    reproduces: bool
    note: str = ""

    @property
    def name(self) -> str:
        return _plain(f"{self.technology}-{self.metric}")

    def describe_verification(self) -> str:
        if self.reproduces:
            return (
                f"Reproduces all {self.table_rows} predictions that the thesis prints (tables {self.tables})."
            )
        return (
            f"Does not reproduce its own table (tables {self.tables}), so it is not offered for predictions."
        )

    def variables(self, query: Query) -> dict[str, float]:
        if not self.reproduces:
            cause = f"The model {self.name} does not reproduce its own table, so it gives no predictions."
            raise InputError(cause, "Fit a model of your own with `evalsite study`.")
        return super().variables(query)

    def warnings(self, query: Query) -> tuple[str, ...]:
        return tuple(filter(None, [*super().warnings(query), self.note]))


@cache
def published_models() -> tuple[PublishedModel, ...]:
    data = msgspec.json.decode(
        files("evalsite.reliability").joinpath("data/published-models.json").read_bytes()
    )
    models = [{**model, "citation": data["citation"]} for model in data["models"]]
    return msgspec.convert(models, tuple[PublishedModel, ...])


def find_published(name: str) -> PublishedModel | None:
    """By technology and metric, as in `spelling-error-recall`, or by symbol, as in `spelling-Ri`."""
    for model in published_models():
        if _plain(name) in (model.name, _plain(f"{model.technology}-{model.symbol}")):
            return model
    return None


def _plain(name: str) -> str:
    return name.strip().lower().translate(str.maketrans("_/:. ", "-----"))
