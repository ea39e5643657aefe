"""Two golds that differ only in their hidden part's answers tell participants the same until published."""

import random
from unittest import mock

import pytest
from django.contrib.auth.models import AnonymousUser
from django.core.cache import caches

from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.models import GoldVersion
from tasks.services.comparisons.head_to_head import head_to_head
from tasks.services.golds.parsing import load_gold
from tasks.services.paper.exports import export_results
from tasks.services.setup import phases
from tasks.services.studies import task_studies
from tasks.services.submissions import accepting
from tests.tasks.builders import make_task, make_user, report, standings
from tests.tasks.disclosure import test_walk, world
from tests.tasks.disclosure.requests import requests_in
from tests.tasks.disclosure.walker import Walker, rolled_back

ROWS = 400
TASK = "slug: {slug}\ntitle: Synthetic\ngold: gold.txt\ncloses: 2998-01-01\n"


def words(row):
    return [f"word{chr(97 + (row * 5 + at) % 26)}{chr(97 + row % 19)}" for at in range(6)]


def ner(row, rng):
    mark = f"# newdoc id = d{row}\n" if row % 5 == 0 else ""
    return mark + "".join(f"{word}\t{rng.choice(['O', 'O', 'B-PER', 'B-LOC'])}\n" for word in words(row))


def pos(row, rng):
    return "".join(f"{word}\t{rng.choice(['NOUN', 'VERB', 'ADJ'])}\n" for word in words(row))


def m2(row, rng):
    """With two annotators, of whom scoring chooses one for each sentence."""
    edits = [
        f"A {at} {at + 1}|||R:A|||new|||REQUIRED|||-NONE-|||{annotator}\n"
        for annotator in (0, 1)
        for at in sorted(rng.sample(range(6), rng.randrange(1, 5)))
    ]
    return f"S {' '.join(words(row))}\n{''.join(edits)}"


def corrected(row, rng):
    return " ".join(rng.choice([word, word, "new"]) for word in words(row))


def translation(row, rng):
    """Even the length of a reference is an answer."""
    return " ".join(f"wort{rng.randrange(5)}" for _ in range(rng.randrange(4, 12)))


def classes(row, rng):
    return f"{row},c{rng.randrange(3)}"


def write(make_row, seeds, heading=""):
    rows = (make_row(row, random.Random(f"{row}:{seed}")) for row, seed in enumerate(seeds))
    return Source("gold.txt", (heading + "\n".join(rows) + "\n").encode())


def sorted_classes(seeds):
    """The first gold is sorted by label, and the other is not."""
    rows = (f"{row},c{(row * 3 // ROWS + seed * row) % 3}\n" for row, seed in enumerate(seeds))
    return Source("gold.txt", f"id,label\n{''.join(rows)}".encode())


CASES = {
    "documents": ("technology: ner\n", ner, ner),
    "holdout": ("technology: ner\nvalidation: holdout\n", ner, ner),
    "blocks": ("technology: pos\n", pos, pos),
    "independent": ("technology: pos\nindependent: true\n", pos, pos),
    "annotators": ("technology: grammar\n", m2, corrected),
    "agreement": ("technology: style\n", m2, corrected),
    "lengths": ("technology: translation\n", translation, translation),
    "label blocks": ("technology: classification\nlabels: [c0, c1, c2]\n", None, classes),
}


def run_site(run_jobs, case, seeds):
    """What participants are told, the hidden sentences, and the scores that are published in the end."""
    extra, gold_row, system_row = CASES[case]
    gold = write(gold_row, seeds) if gold_row else sorted_classes(seeds)
    with mock.patch("tasks.services.setup.tasks.secret_seed", return_value=1):
        task = make_task(f"site{sum(seeds)}", extra, text=TASK, files={"gold.txt": gold})
    organiser, sent = make_user("organiser"), []
    for team in (1, 2, 3):
        guesses = [0 if row % 4 < team else 10 + team for row in range(ROWS)]
        upload = write(system_row, guesses, "" if gold_row else "id,label\n")
        sent.append(accepting.submit(Viewer.of(make_user(f"team-{team}"), task), upload).submission)
    run_jobs()
    for method in ("default", "classic"):
        task_studies.start_study(Viewer.of(organiser, task), method=method)
    run_jobs()
    board = standings(task)
    told = [
        [(row.team, row.metrics, row.best_rank, row.worst_rank, row.group) for row in board.rows],
        (board.models, board.notes, board.tokens, board.columns),
        [(report(each).metrics, report(each).warnings) for each in sent],
        head_to_head(Viewer.of(make_user("team-1"), task), sent[0].pk, sent[1].pk).explanation,
        [each.summary for each in task_studies.reliability(Viewer.of(AnonymousUser(), task)).studies],
        export_results(Viewer.of(AnonymousUser(), task), "tex").data,
    ]
    assert len(told[0]) == 3
    assert len(told[4]) == 2
    parsed = load_gold(GoldVersion.objects.get(phase__task=task))
    phases.close_phase(Viewer.of(organiser, task))
    phases.publish_results(Viewer.of(organiser, task))
    assert not task_studies.reliability(Viewer.of(AnonymousUser(), task)).studies
    published = [row.metrics for row in standings(task).rows]
    return told, parsed.unpack(parsed.hidden_sentences).tolist(), published


@pytest.mark.parametrize("case", CASES)
def test_no_figure_depends_on_the_hidden_answers(run_jobs, case):
    told, hidden, published = run_site(run_jobs, case, [0] * ROWS)
    other_told, other_hidden, other_published = run_site(run_jobs, case, [*map(int, hidden)])
    assert sum(hidden) == 0.7 * ROWS
    assert other_hidden == hidden
    assert other_told == told
    assert other_published != published


def walk_site(run_jobs, hidden):
    """The site of the walk, with a test phase that shows scores, and other answers in `hidden` sentences."""
    answers_of = world._answers

    def mixed(phase, answers):
        first, second = answers_of(phase, 0), answers_of(phase, 1)
        return [second[at] if phase == "test" and at in hidden else first[at] for at in range(len(first))]

    with mock.patch.object(world, "_answers", mixed):
        gold = world.gold_file("test")
    dev = world.gold_file("dev")
    for cache in caches.all():
        cache.clear()
    texts = {}
    task = world.TASK.replace("blind: true, ", "").replace("2998-01-01", "2998-01-01, hidden_share: 0")
    with (
        rolled_back(),
        mock.patch.object(world, "TASK", task),
        mock.patch.object(world, "gold_file", lambda phase, *_: gold if phase == "test" else dev),
    ):
        site = world.World(run_jobs)
        walker = Walker(site)
        for stage in site.stages():
            if stage == "blind":
                break
        for request in requests_in(site):
            is_read = request.rule.method == "GET" and request.variant.phase != "dev"
            if is_read and "participant" in test_walk.roles_to_compare(request):
                answer = walker.send(request, "participant")
                texts[str(request)] = f"{answer.status} {test_walk.BY_CHANCE.sub('', answer.text)}"
        parsed = load_gold(GoldVersion.objects.get(phase__slug="test", track__slug="ner"))
    return texts, set(parsed.unpack(parsed.hidden_sentences).nonzero()[0].tolist())


def test_no_byte_of_any_page_or_endpoint_depends_on_the_hidden_answers(run_jobs, settings):
    settings.RATE_LIMITS = dict.fromkeys(settings.RATE_LIMITS, 0)
    one, hidden = walk_site(run_jobs, set())
    other, _ = walk_site(run_jobs, hidden)
    assert len(hidden) == 105
    assert '"part":"public"' in one["GET /api/v1/tasks/walk/leaderboard/?phase=test&track=ner"]
    assert one.keys() == other.keys()
    for request, text in one.items():
        assert other[request] == text, request
