"""A study as the files that it is handed over in."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from evalsite.common.errors import InputError
from evalsite.common.scales import Scale
from evalsite.reliability.planning.from_pilot import Plan
from evalsite.reliability.study.content import Section, Study
from evalsite.reliability.study.sections.plans import plan_section
from evalsite.reports.templating import render

REPORT = "report.html"
DATA = "study.json"
MODEL = "model.json"


def study_files(study: Study) -> dict[str, Callable[[], bytes]]:
    """Each file's name, and the function that makes it."""
    files: dict[str, Callable[[], bytes]] = {
        REPORT: lambda: render("reports/study.html", study=study).encode(),
        DATA: lambda: json.dumps(study.to_dict(), indent=2, allow_nan=False).encode() + b"\n",
    }
    if study.model:
        files[MODEL] = study.model.to_json
    return files | {f"{key}.csv": table.to_csv for key, table in study.tables.items()}


def sections_html(sections: tuple[Section, ...], scale: Scale) -> str:
    """For a page that brings its own frame and style sheet."""
    return render("reports/sections.html", sections=sections, scale=scale)


def plan_html(plan: Plan) -> str:
    return sections_html((plan_section(plan),), plan.scale)


def write_study(study: Study, folder: Path) -> list[Path]:
    """Replaces an earlier study in the folder, and refuses to write over any other file."""
    files = {name: make() for name, make in study_files(study).items()}
    earlier = _earlier_files(folder)
    try:
        if taken := [name for name in files if name not in earlier and (folder / name).exists()]:
            cause = f"The folder holds a {taken[0]} that no study wrote."
            raise InputError(cause, "Name an empty or new folder.", str(folder))
        folder.mkdir(parents=True, exist_ok=True)
        for name in earlier - files.keys():
            (folder / name).unlink(missing_ok=True)
        # The data file goes first, so that the next study knows the others as its own after a failure.
        for name in sorted(files, key=lambda name: name != DATA):
            (folder / name).write_bytes(files[name])
    except OSError as error:
        raise InputError(
            f"Cannot write there: {error.strerror}.", "Name another folder.", str(folder)
        ) from None
    return [folder / name for name in files]


def _earlier_files(folder: Path) -> set[str]:
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        data = json.loads((folder / DATA).read_bytes())
        names = {f"{key}.csv" for key in data["tables"] if key.isidentifier()}
        if data["model"]:
            names.add(MODEL)
        return names | {REPORT, DATA}
    return set()
