from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.models import DomainScores
from tasks.services.golds.gold_versions import set_gold
from tasks.services.golds.parsing import GoldFiles
from tests.tasks.builders import gold_file, make_task, send, standings


def test_a_refit_prepares_the_scores_that_a_reader_would_work_out(task, organiser, run_jobs, monkeypatch):
    send(task, "team-a", 0.9)
    send(task, "team-b", 0.5)
    run_jobs()
    with monkeypatch.context() as without_gold:
        without_gold.delattr("tasks.services.leaderboards.domains.load_gold")
        prepared = [standings(task, organiser, domain=name).rows for name in ("news", "web")]
    assert prepared[0] != prepared[1]
    DomainScores.objects.all().delete()
    assert [standings(task, organiser, domain=name).rows for name in ("news", "web")] == prepared


def test_a_correction_that_swaps_the_domains_swaps_their_scores(task, organiser, run_jobs):
    def scores():
        return [standings(task, organiser, domain=name).rows[0].metrics for name in ("news", "web")]

    send(task)
    run_jobs()
    news, web = scores()
    swapped = (
        gold_file().data.replace(b"= news", b"= ?").replace(b"= web", b"= news").replace(b"= ?", b"= web")
    )
    set_gold(Viewer.of(organiser, task), GoldFiles(Source("gold.conll", swapped)), reason="Wrong domains")
    assert scores() == [news, web] != [web, news]
    run_jobs()
    assert scores() == [web, news]


def test_a_refit_leaves_many_domains_to_their_readers(organiser, run_jobs, monkeypatch):
    monkeypatch.setattr("tasks.services.leaderboards.domains.MOST_PREPARED_DOMAINS", 1)
    task = make_task()
    send(task)
    run_jobs()
    assert not DomainScores.objects.exists()
    assert standings(task, organiser, domain="web").rows[0].metrics["f1"]["value"] > 0
