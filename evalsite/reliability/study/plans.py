"""A plan as tables and a chart, for the report, the command and the pages alike."""

from typing import Any

import msgspec

from evalsite.reliability.planning.from_pilot import LIKELY, POWER, Plan, SystemPlan
from evalsite.reliability.study.content import Section
from evalsite.reports.charts import Axis, Chart, Dot, Line
from evalsite.reports.tables import Column, Table, points, table, units_of

MOST_LINES = 12
DIFFERENCE = Column("smallest_difference", "Smallest difference", "score")


def plan_answer(plan: Plan) -> str:
    system = plan.hardest
    goal = f"{plan.metric_title} to within ±{points(plan.tolerance, plan.kind)} {units_of(plan.kind)}"
    if system.tokens_needed is None:
        return f"No size can be named that gives {goal}."
    documents = f" in {system.documents_needed:,} {plan.documents_are}" if system.documents_needed else ""
    doubt = ""
    if system.tokens_needed_low and not system.rough:
        doubt = f" (likely {system.tokens_needed_low:,} to {system.tokens_needed_high:,} {plan.size_noun})"
    scope = " for every system" if len(plan.systems) > 1 else ""
    about = "At a rough guess," if system.rough else "About"
    return f"{about} {system.tokens_needed:,} {plan.size_noun}{documents} would give {goal}{scope}{doubt}."


def plan_dict(plan: Plan) -> dict[str, Any]:
    return {**msgspec.json.decode(msgspec.json.encode(plan)), "answer": plan_answer(plan)}


def plan_section(plan: Plan) -> Section:
    tables, charts = (plan_table(plan), curve_table(plan)), tuple(filter(None, [plan_chart(plan)]))
    return Section("plan", "How much data it takes", (plan_answer(plan),), tables, charts)


def plan_table(plan: Plan) -> Table:
    tokens = plan.hardest.at.tokens if plan.hardest.at else 0
    columns = [
        *(Column("system", "System"), Column("score", "Score", "score")),
        Column("tokens_needed", f"{plan.size_noun.capitalize()} needed", "count"),
        *(Column("tokens_needed_low", "Likely from", "count"), Column("tokens_needed_high", "to", "count")),
        Column("documents_needed", f"{plan.documents_are.capitalize()} needed", "count"),
        *(Column("half_width", "Half-width", "width"), DIFFERENCE, Column("rival", "Against")),
    ]
    rows = (
        (
            *(each.name, each.value, each.tokens_needed, each.tokens_needed_low, each.tokens_needed_high),
            *(each.documents_needed, each.at and each.at.half_width, each.at and each.at.smallest_difference),
            each.rival,
        )
        for each in plan.systems
    )
    rival = (
        "against the system nearest in score"
        if any(each.rival for each in plan.systems)
        else "between systems that err independently (alike ones are easier to tell apart)"
    )
    note = (
        f"The half-width and the smallest difference are for {tokens:,} {plan.size_noun}. That "
        f"difference is the one that a paired test finds {POWER:.0%} of the time, {rival}."
    )
    return table("plan", "Data needed", columns, rows, note)


def curve_table(plan: Plan) -> Table:
    columns = [
        *(
            Column("tokens", plan.size_noun.capitalize(), "count"),
            Column("documents", plan.documents_are.capitalize(), "count"),
        ),
        *(Column("half_width", "Half-width", "width"), Column("half_width_low", "Likely from", "width")),
        *(Column("half_width_high", "to", "width"), DIFFERENCE),
    ]
    rows = ([getattr(point, column.key) for column in columns] for point in plan.hardest.curve)
    note = f"For {plan.hardest.name}, which needs the most data. " if len(plan.systems) > 1 else ""
    if plan.hardest.tokens_needed_low:
        note += f"A likely range is a {LIKELY:.0%} range: the pilot shows its own spread only so well."
    return table("curve", "Half-width by size", columns, rows, note.strip())


def plan_chart(plan: Plan) -> Chart | None:
    hardest, factor = plan.hardest, 1 if plan.kind == "rate" else 100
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
    caption += " The band is the likely range." if band else ""
    caption += f" The bold line is {hardest.name}; thin ones are other systems." if others else ""
    return Chart(
        title="Half-width against size",
        caption=caption,
        x=Axis(f"{plan.size_noun.capitalize()} in the test set", log=bool(band)),
        y=Axis(f"Half-width ({units_of(plan.kind)})", log=bool(band)),
        dots=tuple(dots),
        lines=(*map(line, others), line(hardest), Line(tolerance, "guide", "tolerance")),
        band=band,
    )
