import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.models import Evaluation, Fit
from tasks.services import archives
from tasks.services.common.errors import Conflict, NotFound
from tasks.services.comparisons.head_to_head import head_to_head
from tasks.services.golds import gold_versions
from tasks.services.golds.parsing import GoldFiles
from tasks.services.overall.head_to_head import overall_head_to_head
from tasks.services.overall.ranking import ranked_overall
from tasks.services.setup import phases, tasks, tracks
from tasks.services.submissions import entries
from tasks.services.submissions.accepting import submit
from tests.tasks.builders import (
    SMALLEST,
    gold_file,
    make_task,
    make_user,
    ranked,
    send,
    standings,
    system_file,
)

TWO_TRACKS = SMALLEST + "overall_ranking: true\ntracks: [{{slug: one}}, {{slug: two}}]\n"


def width(score):
    return score["high"] - score["low"]


def test_two_copies_of_a_track_are_no_surer_than_one(run_jobs):
    task = make_task(text=TWO_TRACKS)
    for track in ("one", "two"):
        send(task, track=track)
    send(task, "team-b", track="one")
    run_jobs()
    board = standings(task, track="overall")
    (row,) = board.rows
    for part in ("value", "low", "high"):
        assert row.metrics["overall"][part] == pytest.approx(row.metrics["two"][part], abs=1e-4)
    assert [(row.team, row.rank, row.missing) for row in board.unranked] == [("team-b", None, ["two"])]


def test_errors_on_separate_texts_add_in_quadrature(organiser, run_jobs):
    task = make_task(text=TWO_TRACKS)
    gold_versions.set_gold(
        Viewer.of(organiser, task), GoldFiles(gold_file(corpus=1, documents=40)), track="two"
    )
    send(task, track="one")
    submit(Viewer.of(make_user("team-a"), task), system_file(corpus=1, documents=40), track="two")
    run_jobs()
    overall, one, two = standings(task, track="overall").rows[0].metrics.values()
    assert overall["value"] == pytest.approx((one["value"] + two["value"]) / 2, abs=1e-4)
    assert width(overall) == pytest.approx(np.hypot(width(one), width(two)) / 2, abs=5e-4)


def test_it_is_optional_and_needs_metrics_on_one_scale(task, organiser):
    with pytest.raises(NotFound, match="no overall ranking"):
        standings(task, track="overall")
    tracks.add_track(Viewer.of(organiser, task), "rate", "spelling", ranking_metric="false_flags_per_page")
    with pytest.raises(InputError, match="cannot average"):
        tasks.update_task(Viewer.of(organiser, task), overall_ranking=True)


RULES = """\
overall_weights: {one: 3}
overall_subsets:
  second: two
missing_track: worst
"""


def values(task, user=None, track="overall"):
    return {row.team: row.metrics["overall"]["value"] for row in standings(task, user, track=track).rows}


def send_both(task, team, quality=0.8, **options):
    return [send(task, team, quality, track=track, **options).pk for track in ("one", "two")]


def test_weights_subsets_and_missing_tracks_follow_the_rules_and_travel_in_an_archive(organiser, run_jobs):
    task = make_task(text=TWO_TRACKS, extra=RULES)
    send(task, "whole", 0.7, track="one")
    send(task, "whole", 0.9, track="two")
    send(task, "half", 0.95, track="one")
    run_jobs()
    half, one = (row.metrics["f1"]["value"] for row in standings(task, track="one").rows)
    two = standings(task, track="two").rows[0].metrics["f1"]["value"]
    assert values(task) == pytest.approx({"whole": (3 * one + two) / 4, "half": 3 * half / 4}, abs=1e-4)
    assert values(task, track="overall:second") == {"whole": two}
    assert "weighted 3 for one, 1 for any other" in standings(task, track="overall").rule
    with pytest.raises(NotFound, match="Choose from: second"):
        standings(task, track="overall:third")

    packed = SimpleUploadedFile("task.zip", archives.export_task(Viewer.of(organiser, task)).read())
    copy = archives.import_task(organiser, packed, slug="copy")
    assert values(copy) == values(task)
    assert values(copy, track="overall:second") == {"whole": two}

    tasks.update_task(Viewer.of(organiser, task), missing_track="unranked", overall_weights={"two": 0})
    assert values(task) == {"half": half, "whole": one}


def test_on_a_scale_without_a_worst_end_a_missing_track_takes_the_worst_ranked_score(run_jobs):
    text = "slug: {slug}\ntitle: T\ntechnology: regression\nranking_metric: rmse\ngold: gold.tsv\n"
    rules = "overall_ranking: true\ntracks: [one, two]\nmissing_track: worst\n"

    def table(shift):
        return Source(
            "gold.tsv", ("id\tscore\n" + "".join(f"r{i}\t{i % 7 + shift}\n" for i in range(60))).encode()
        )

    task = make_task(text=text, extra=rules, files={"gold.tsv": table(0)})
    for team, track, shift in (("a", "one", 1), ("a", "two", 2), ("b", "two", 4), ("c", "one", 3)):
        submit(Viewer.of(make_user(team), task), table(shift), track=track)
    run_jobs()
    assert values(task) == {"a": (1 + 2) / 2, "b": (3 + 4) / 2, "c": (3 + 4) / 2}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("overall_weights: {three: 2}", "no track .three"),
        ("overall_weights: {one: -1}", "not between 0"),
        ("overall_weights: {one: heavy}", "not a number"),
        ("overall_weights: {one: 0, two: 0}", "Every track"),
        ("overall_subsets: {a: [one, three]}", "no track .three"),
        ("overall_subsets: {a b: [one]}", "not a slug"),
        ("overall_subsets: {a: []}", "is empty"),
        ("missing_track: zero", "unranked, worst"),
        ("ranked_runs: 11", "less than or equal to 10"),
    ],
)
def test_a_bad_rule_is_named_with_its_line(db, line, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        make_task(text=TWO_TRACKS, extra=line)
    assert refusal.value.problems[0].line == 7


def test_two_copies_of_a_track_are_paired_as_the_track_is(organiser, run_jobs):
    task = make_task(text=TWO_TRACKS)
    sent = [send_both(task, team, quality) for team, quality in (("a", 0.95), ("b", 0.81), ("c", 0.8))]
    run_jobs()
    for user in (organiser, None):
        rows = standings(task, user, track="overall").rows
        assert [(row.best_rank, row.worst_rank) for row in rows] == [(1, 1), (2, 3), (2, 3)]
    viewer = Viewer.of(organiser, task)
    overall = overall_head_to_head(ranked_overall(viewer, None, "overall"), sent[1][0], sent[2][1])
    alone = head_to_head(viewer, sent[1][0], sent[2][0])
    assert overall.difference == pytest.approx(alone.difference, abs=1e-4)
    assert overall.high - overall.low == pytest.approx(alone.high - alone.low, rel=0.15)


def test_while_live_only_a_submission_pays_for_a_coarse_pairing(organiser, visitor, run_jobs):
    task = make_task(text=TWO_TRACKS)
    a = send_both(task, "a", 0.85)
    b = send_both(task, "b", 0.8)
    run_jobs()

    def arm(user, correlation):
        for ids, influence in ((a, [1, 0]), (b, [correlation, (1 - correlation**2) ** 0.5])):
            Evaluation.objects.filter(submission__in=ids).update(influence=influence)
        pair = overall_head_to_head(ranked_overall(Viewer.of(user, task), None, "overall"), a[0], b[0])
        return pair.high - pair.difference

    assert arm(visitor, 0.8) == arm(visitor, 0.9) < 0.6 * arm(visitor, 0)
    assert arm(organiser, 0.8) != arm(organiser, 0.9)
    # As for rows that their teams have brought back since the last fit.
    Fit.objects.update(told_apart={})
    assert arm(visitor, 0.9) == arm(visitor, 0)


def test_a_team_has_as_many_ranked_runs_as_the_phase_allows(organiser, run_jobs):
    task = make_task(text=TWO_TRACKS, extra="ranked_runs: 2\n")
    team = make_user("a")
    runs = [
        send_both(task, "a", quality, name=name) for name, quality in (("x", 0.9), ("y", 0.8), ("z", 0.7))
    ]
    send_both(task, "a", 0.6, name="z")
    run_jobs()
    assert ranked(task, track="one") == ranked(task, track="overall") == [("a", "y"), ("a", "z")]
    for submission in (*runs[0], *runs[1]):
        entries.choose_primary(team, submission)
    assert ranked(task, track="overall") == [("a", "x"), ("a", "y")]
    with pytest.raises(Conflict, match="Release one"):
        entries.choose_primary(team, runs[2][0])
    phases.update_phase(Viewer.of(organiser, task), "main", ranked_runs=1)
    assert ranked(task, track="overall") == [("a", "y")]
