"""A plan as tables and a chart, for the report, the command and the pages alike."""

from typing import Any

from evalsite.reliability.planning.from_pilot import LIKELY, POWER, Plan, SystemPlan
from evalsite.reliability.study.content import Section
from evalsite.reports.charts import AxisLabel, Chart, Dot, Line
from evalsite.reports.tables import Column, Table

MOST_LINES = 12
HALF_WIDTH = Column("half_width", "Half-width", "width")
DIFFERENCE = Column("smallest_difference", "Smallest difference", "score")


def plan_answer(plan: Plan) -> str:
    system = plan.hardest
    goal = f"{plan.metric_title} to within ±{plan.scale.display_width_with_unit(plan.tolerance)}"
    if system.tokens_needed is None:
        return f"No size can be named that gives {goal}."
    documents = ""
    if system.documents_needed and _has_documents(plan):
        documents = f" in {system.documents_needed:,} {plan.documents_are}"
    doubt = ""
    if system.tokens_needed_low and not system.rough:
        doubt = f" (likely {system.tokens_needed_low:,} to {system.tokens_needed_high:,} {plan.size_noun})"
    scope = " for every system" if len(plan.systems) > 1 else ""
    about = "At a rough guess," if system.rough else "About"
    return f"{about} {system.tokens_needed:,} {plan.size_noun}{documents} would give {goal}{scope}{doubt}."


def _has_documents(plan: Plan) -> bool:
    """False where each row stands alone, so that their number would only repeat the size."""
    return (plan.size_noun, plan.documents_are) != ("rows", "sentences")


def plan_section(plan: Plan) -> Section:
    tables = (plan_table(plan), curve_table(plan))
    chart = plan_chart(plan)
    return Section("plan", "How much data it takes", (plan_answer(plan),), tables, (chart,) if chart else ())


def plan_table(plan: Plan) -> Table:
    tokens = plan.hardest.at.tokens if plan.hardest.at else 0
    systems = plan.systems
    cells: dict[Column, list[Any]] = {
        Column("system", "System"): [each.name for each in systems],
        Column("score", "Score", "score"): [each.value for each in systems],
    }
    needed = {
        "tokens_needed": f"{plan.size_noun.capitalize()} needed",
        "tokens_needed_low": "Likely from",
        "tokens_needed_high": "to",
    }
    if _has_documents(plan):
        needed["documents_needed"] = f"{plan.documents_are.capitalize()} needed"
    for key, title in needed.items():
        cells[Column(key, title, "count")] = [getattr(each, key) for each in systems]
    cells[HALF_WIDTH] = [each.at and each.at.half_width for each in systems]
    cells[DIFFERENCE] = [each.at and each.at.smallest_difference for each in systems]
    cells[Column("rival", "Against")] = [each.rival for each in systems]
    rival = "between systems that err independently (alike ones are easier to tell apart)"
    if any(each.rival for each in systems):
        rival = "against the system nearest in score"
    note = (
        f"The half-width and the smallest difference are for {tokens:,} {plan.size_noun}. That "
        f"difference is the one that a paired test finds {POWER:.0%} of the time, {rival}."
    )
    return Table.from_columns("plan", "Data needed", cells, note)


def curve_table(plan: Plan) -> Table:
    columns = [
        Column("tokens", plan.size_noun.capitalize(), "count"),
        Column("documents", plan.documents_are.capitalize(), "count"),
        HALF_WIDTH,
        Column("half_width_low", "Likely from", "width"),
        Column("half_width_high", "to", "width"),
        DIFFERENCE,
    ]
    if not _has_documents(plan):
        columns = [column for column in columns if column.key != "documents"]
    rows = ([getattr(point, column.key) for column in columns] for point in plan.hardest.curve)
    note = f"For {plan.hardest.name}, which needs the most data. " if len(plan.systems) > 1 else ""
    if plan.hardest.tokens_needed_low:
        note += f"A likely range is a {LIKELY:.0%} range: the pilot shows its own spread only so well."
    return Table.from_rows("curve", "Half-width by size", columns, rows, note.strip())


def plan_chart(plan: Plan) -> Chart | None:
    hardest = plan.hardest
    factor = plan.scale.factor
    if not hardest.curve:
        return None

    def line(system: SystemPlan) -> Line:
        curve = tuple((point.tokens, point.half_width * factor) for point in system.curve)
        return Line(curve, "main" if system is hardest else "other")

    others = [system for system in plan.systems if system.curve and system is not hardest][:MOST_LINES]
    tolerance = tuple((hardest.curve[at].tokens, plan.tolerance * factor) for at in (0, -1))
    band = tuple(
        (point.tokens, point.half_width_low * factor, point.half_width_high * factor)
        for point in hardest.curve
        if point.half_width_low and point.half_width_high
    )
    dots = [Dot(hardest.tokens_needed, plan.tolerance * factor)] if hardest.tokens_needed else []
    caption = "The dot is the size needed." if dots else "The curve does not reach the tolerance."
    if hardest.at:
        dots.append(Dot(hardest.at.tokens, hardest.at.half_width * factor, "hidden"))
        caption += f" The ring is at {hardest.at.tokens:,} {plan.size_noun}."
    if band:
        caption += " The band is the likely range."
    if others:
        caption += f" The bold line is {hardest.name}; thin ones are other systems."
    return Chart(
        title="Half-width against size",
        caption=caption,
        x=AxisLabel(f"{plan.size_noun.capitalize()} in the test set", log=bool(band)),
        y=AxisLabel(plan.scale.axis_title("Half-width"), log=bool(band)),
        dots=tuple(dots),
        lines=(*map(line, others), line(hardest), Line(tolerance, "guide", "tolerance")),
        band=band,
    )
