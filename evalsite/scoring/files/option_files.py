"""The options that a user may give as a file. A technology, and so the service, gets only their content."""

from evalsite.scoring.files.sources import Source

PARENTS = "parents"


def read_parents(source: Source) -> dict[str, list[str]]:
    """Each label's parents, from a table with a row for each pair."""
    from evalsite.scoring.tables import read_table

    table = read_table(source, {"label": ("child",), "parent": ("parents",)}, ["label", "parent"])
    parents: dict[str, list[str]] = {}
    for line, row in table.rows():
        if not row["label"]:
            raise source.error("The row has no label.", "Fill it in.", line)
        parents.setdefault(row["label"], []).append(row["parent"])
    return parents
