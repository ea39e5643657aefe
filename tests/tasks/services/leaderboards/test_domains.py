from tasks.models import DomainScores
from tests.tasks.builders import send, standings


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
