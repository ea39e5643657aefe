import io
import json
import zipfile

import msgspec
import pytest

import evalsite
from tasks.disclosure import Viewer
from tasks.models import Phase, Task
from tasks.models.studies import Study
from tasks.services.common.errors import Conflict, Forbidden, NotFound
from tasks.services.golds import gold_versions
from tasks.services.golds.parsing import GoldFiles
from tasks.services.leaderboards import reading
from tasks.services.studies import library, pilot_systems, task_studies
from tasks.services.submissions import accepting, entries
from tests.tasks.builders import SECRET_TYPE, gold_file, make_task, make_user, send, system_file

BLIND = (
    "slug: {slug}\ntitle: Blind\ntechnology: ner\nphases: [{{slug: test, gold: gold.conll, blind: true}}]\n"
)


@pytest.fixture
def scored(task, organiser, run_jobs):
    # The units are cut by the task's secret seed, and a sound model fails verification now and then.
    Task.objects.update(seed=1)
    accepting.add_baseline(Viewer.of(organiser, task), system_file(0.6), name="simple")
    send(task, "team-a", 0.9, name="first")
    run_jobs()
    return task


@pytest.fixture
def study(scored, organiser, run_jobs):
    started = task_studies.start_study(Viewer.of(organiser, scored), purpose="To rank taggers.")
    run_jobs()
    return started.id


def test_a_study_runs_as_a_job_and_agrees_with_the_leaderboard(scored, organiser, run_jobs):
    entries.hide_entry(organiser, send(scored, "team-b", 0.7).pk, "A test.")
    run_jobs()
    started = task_studies.start_study(Viewer.of(organiser, scored))
    assert started.status == "queued"
    assert task_studies.start_study(Viewer.of(organiser, scored)).id == started.id
    with pytest.raises(Conflict, match="has not finished"):
        task_studies.read_study(Viewer.of(organiser, scored), started.id)
    run_jobs()
    rows = task_studies.read_study(Viewer.of(organiser, scored), started.id).tables["scores"].records()
    assert [row["system"] for row in rows] == ["team-a: first", "Baseline: simple"]
    for row, shown in zip(rows, reading.leaderboard(Viewer.of(organiser, scored)).rows, strict=True):
        for key in ("value", "low", "high"):
            assert row[key] == pytest.approx(shown.metrics["f1"][key], abs=1e-4)


def test_the_archive_has_the_report_the_tables_and_a_model_that_loads_elsewhere(study, organiser, tmp_path):
    zipfile.ZipFile(
        io.BytesIO(task_studies.study_file(Viewer.of(organiser, "demo"), study, "study.zip").data)
    ).extractall(tmp_path)
    assert "To rank taggers." in (tmp_path / "report.html").read_text()
    assert (tmp_path / "stepwise.csv").exists()
    assert evalsite.predict(tmp_path / "model.json", score=0.7, tokens=5000).prediction.half_width > 0
    with pytest.raises(NotFound, match=r"report\.html"):
        task_studies.study_file(Viewer.of(organiser, "demo"), study, "../gold.conll")


def test_only_the_tasks_organisers_reach_a_study(study, organiser, visitor):
    Phase.objects.update(results_published_at="2020-01-01T00:00Z")
    calls = [
        (task_studies.start_study,),
        (task_studies.list_studies,),
        (pilot_systems.plan_task,),
        *(
            (call, study)
            for call in (task_studies.get_study, task_studies.read_study, task_studies.delete_study)
        ),
        *((call, study) for call in (library.publish_model, library.withdraw_model)),
        (task_studies.study_file, study, "study.json"),
    ]
    for user in (visitor, make_user("team-a"), make_user("other", organiser=True, operator=True)):
        for call, *arguments in calls:
            with pytest.raises(Forbidden):
                call(Viewer.of(user, "demo"), *arguments)
    with pytest.raises(NotFound):
        task_studies.read_study(Viewer.of(organiser, make_task("second")), study)


def test_the_summary_has_no_label_system_or_unit(study, organiser, visitor):
    (found,) = task_studies.reliability(Viewer.of(visitor, "demo")).studies
    text, full = (
        msgspec.json.encode(found.summary).decode(),
        task_studies.read_study(Viewer.of(organiser, "demo"), study),
    )
    assert found.summary.statements.purpose == "To rank taggers."
    assert SECRET_TYPE in json.dumps(full.to_dict())
    assert not any(word in text for word in (SECRET_TYPE, "team-a", "simple", "news"))
    assert not any(isinstance(value, float) for value in json.loads(text).values())


def test_a_blind_phase_shows_no_summary_and_publishes_no_model(organiser, visitor, run_jobs):
    task, place = make_task(text=BLIND), {"phase": "test"}
    Task.objects.update(seed=1)
    accepting.add_baseline(Viewer.of(organiser, task), system_file(), **place)
    run_jobs()
    started = task_studies.start_study(Viewer.of(organiser, task), **place)
    run_jobs()
    for user in (visitor, make_user("team-a")):
        hidden = task_studies.reliability(Viewer.of(user, task), **place)
        assert (hidden.studies, "blind" in hidden.hidden) == ([], True)
    assert task_studies.reliability(Viewer.of(organiser, task), **place).studies
    with pytest.raises(Conflict, match="blind"):
        library.publish_model(Viewer.of(organiser, task), started.id)
    Phase.objects.filter(slug="test").update(results_published_at="2020-03-01T00:00Z")
    assert task_studies.reliability(Viewer.of(visitor, task), **place).studies
    assert library.publish_model(Viewer.of(organiser, task), started.id).task == "demo"


def test_a_study_of_an_earlier_gold_is_marked_and_no_longer_summarised(study, organiser, visitor, run_jobs):
    gold = gold_file()
    corrected = type(gold)(gold.name, gold.data.replace(SECRET_TYPE.encode(), b"PER"))
    gold_versions.set_gold(Viewer.of(organiser, "demo"), GoldFiles(corrected), reason="A wrong label.")
    run_jobs()
    assert task_studies.get_study(Viewer.of(organiser, "demo"), study).outdated
    assert task_studies.reliability(Viewer.of(visitor, "demo")).studies == []


def test_what_cannot_be_studied_is_refused_or_fails_with_the_reason(task, organiser, run_jobs):
    with pytest.raises(Conflict, match="Add a baseline"):
        task_studies.start_study(Viewer.of(organiser, task))
    sent = send(task)
    run_jobs()
    for bad, message in (({"metric": "bleu"}, "Choose from: f1"), ({"method": "x"}, "default, classic")):
        with pytest.raises(evalsite.InputError, match=message):
            task_studies.start_study(Viewer.of(organiser, task), **bad)
    started = [
        task_studies.start_study(Viewer.of(organiser, task), purpose=str(n))
        for n in range(task_studies.MOST_WAITING)
    ]
    with pytest.raises(Conflict, match="under way"):
        task_studies.start_study(Viewer.of(organiser, task))
    task_studies.delete_study(Viewer.of(organiser, task), started[0].id)
    entries.withdraw(make_user("team-a"), sent.pk)
    run_jobs()
    assert {
        (each.status, each.problem[:9]) for each in task_studies.list_studies(Viewer.of(organiser, task))
    } == {("failed", "No system")}


def test_a_study_that_was_given_up_can_still_finish(scored, organiser, run_jobs):
    started = task_studies.start_study(Viewer.of(organiser, scored), method="classic")
    task_studies.give_up_study(started.id, "It ran out of time.")
    assert task_studies.get_study(Viewer.of(organiser, scored), started.id).problem.startswith(
        "It ran out of time."
    )
    run_jobs()
    task_studies.give_up_study(started.id, "Too late.")
    assert Study.objects.values_list("status", "problem").get() == ("done", "")


def test_a_draft_is_planned_from_its_baselines_as_the_command_plans_it(scored, organiser):
    Task.objects.update(draft=True)
    (hosted,) = pilot_systems.plan_task(Viewer.of(organiser, scored), tolerance=0.02).systems
    (local,) = evalsite.plan(gold_file(), system_file(0.6), technology="ner", tolerance=0.02).plan.systems
    assert hosted.name == "Baseline: simple"
    assert hosted.tokens_needed == pytest.approx(local.tokens_needed, rel=0.15)


def test_a_published_model_is_rounded_and_in_the_library_only_while_its_scores_are_public(study, organiser):
    assert len(library.library_models()) == 13
    entry = library.publish_model(Viewer.of(organiser, "demo"), study)
    assert library.publish_model(Viewer.of(organiser, "demo"), study) == entry == library.library_models()[0]
    exact, public = (
        task_studies.read_study(Viewer.of(organiser, "demo"), study).model,
        library.library_model(entry.name),
    )
    assert public.targets_per_token == round(exact.targets_per_token, 2) != exact.targets_per_token
    assert public.design_effect(0.7) == pytest.approx(exact.design_effect(0.7), rel=0.03)
    with pytest.raises(Conflict, match="Withdraw it first"):
        task_studies.delete_study(Viewer.of(organiser, "demo"), study)
    for rows, field in ((Phase.objects, "blind"), (Task.objects, "draft")):
        rows.update(**{field: True})
        with pytest.raises(NotFound):
            library.library_model(entry.name)
        rows.update(**{field: False})
    library.withdraw_model(Viewer.of(organiser, "demo"), study)
    assert len(library.library_models()) == 13


def test_the_library_never_opens_a_path(study, organiser, tmp_path):
    (tmp_path / "model.json").write_bytes(
        task_studies.study_file(Viewer.of(organiser, "demo"), study, "model.json").data
    )
    for name in (str(tmp_path / "model.json"), "a\0b"):
        with pytest.raises(NotFound):
            library.library_model(name)
