"""A finished study as plain data, which can be stored and drawn again by any later release."""

from typing import Any, Literal

import msgspec

from evalsite.common.json_form import json_form
from evalsite.common.scales import Scale, scale_of_kind
from evalsite.reliability.portable.saved import AnyModel
from evalsite.reports.charts import Chart
from evalsite.reports.tables import Table

FORMAT_VERSION = 1
Method = Literal["default", "classic"]


class Statements(msgspec.Struct, frozen=True):
    """Steps 1 to 3, in the organiser's words."""

    purpose: str = ""
    evaluation_type: str = ""
    procedure: str = ""


class Section(msgspec.Struct, frozen=True):
    key: str
    title: str
    text: tuple[str, ...] = ()
    tables: tuple[Table, ...] = ()
    charts: tuple[Chart, ...] = ()


class Summary(msgspec.Struct, frozen=True, kw_only=True):
    """What may be shown to anyone who sees the scores: it names no system and has no figure of any unit."""

    answer: tuple[str, str]
    method: Method
    technology: str
    metric: str
    metric_title: str
    statements: Statements
    # Rounded.
    tokens: int
    systems: int
    reliable_systems: int
    pairs: int
    pairs_told_apart: int
    # What the width of an interval was found to depend on.
    variables: tuple[str, ...]
    # How the model did on the hidden units, or else why there is no model.
    verification: str


class Study(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT_VERSION
    title: str
    signature: str
    # A study that states no scale names its kind.
    stated_scale: Scale | None = msgspec.field(default=None, name="scale")
    kind: str | None = None
    tolerance: float
    summary: Summary
    # What a reader should know first, such as what is missing for a model.
    notes: tuple[str, ...]
    sections: tuple[Section, ...]
    model: AnyModel | None

    @property
    def scale(self) -> Scale:
        return self.stated_scale or scale_of_kind(self.kind)

    @property
    def tables(self) -> dict[str, Table]:
        return {table.key: table for section in self.sections for table in section.tables}

    def to_dict(self) -> dict[str, Any]:
        about = {name: getattr(self, name) for name in ("format", "title", "signature", "tolerance", "notes")}
        tables = {key: table.records() for key, table in self.tables.items()}
        everything = {**about, **msgspec.structs.asdict(self.summary), "tables": tables, "model": self.model}
        return json_form(everything)
