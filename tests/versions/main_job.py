"""The main job in another environment, with warnings as errors in every process.

`make versions` names this file, and `make test` does not collect it.
"""

import json
import re

import httpx
import openpyxl
import pytest

from tests import command, test_main_job
from tests.bundles import examples
from tests.deployment import test_demo
from tests.processes.service import PASSWORD, running_service
from tests.shared_data import gold_file, shared, system_files

scratch = test_demo.scratch

# The first words, category and module of each warning that a library causes by itself.
FOREIGN_WARNINGS = (
    # gunicorn opens the listener as a Unix socket to read its address, and drops that copy.
    "unclosed <socket:ResourceWarning:gunicorn.arbiter",
)
# A technology's folder of real data, a system in it, and a metric that a peer has measured.
SCORES = [
    ("data/ner-wnut17", "arcada", "f1"),
    ("data/pos-af-afribooms", "crf", "accuracy"),
    ("data/spell-en-ewt", "hunspell", "error_recall"),
    ("data/gec-conll14", "AMU", "f05"),
    ("data/cls-tweeteval-emotion", "naive-bayes", "macro_f1"),
    ("data/mt-wmt22-de-en", "LT22", "bleu"),
    ("tasks/multilabel-emotions", "word-nb", "macro_f1"),
    ("tasks/probabilities-anger", "char-logreg", "auc"),
    ("tasks/ranking-robust03", "NLPR03vb10", "map"),
    ("tasks/regression-semrel", "dice", "spearman"),
    ("tasks/text-sigmorphon22", "CLUZH", "wer"),
]


@pytest.fixture(scope="module", autouse=True)
def _warnings_as_errors():
    filters = ["error", *(f"ignore:{warning}" for warning in FOREIGN_WARNINGS)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONWARNINGS", ",".join(filters))
        yield


def assert_no_warning(printed):
    """An error in a finaliser, a thread or a job that is tried again is only printed."""
    assert not re.search(r"[a-z]Warning\b|Traceback", printed), printed


def run(*arguments):
    done = command.run(*arguments)
    assert done.returncode == 0, done.stderr
    assert_no_warning(done.stderr)
    return done.stdout


@pytest.mark.parametrize(("corpus", "system", "metric"), SCORES)
def test_a_score_is_the_peers_and_has_an_interval(corpus, system, metric):
    folder = shared(corpus)
    peer = json.loads((folder / "expected.json").read_text())
    files = (*folder.glob("gold.*"), *folder.glob(f"systems/{system}.*"))
    printed = run("score", "--technology", peer["technology"], *files, "--metric", metric, "--json")
    score = json.loads(printed)["systems"][0]["metrics"][metric]
    assert score["value"] == pytest.approx(peer["systems"][system][metric], abs=1e-4)
    assert score["low"] < score["value"] < score["high"]


def test_a_study_saves_a_model_that_predicts(tmp_path):
    files = (gold_file("pos-af-afribooms"), *system_files("pos-af-afribooms"))
    run("study", "--technology", "pos", *files, "--out", tmp_path)
    printed = run("predict", "--model", tmp_path / "model.json", "--score", 0.9, "--tokens", 5000, "--json")
    prediction = json.loads(printed)
    assert prediction["low"] < 0.9 < prediction["high"]


def test_a_workbook_and_a_bundle_are_read(tmp_path):
    workbook = openpyxl.Workbook()
    for row in [("id", "label"), (1, "yes"), (2, "no")]:
        workbook.active.append(row)
    workbook.save(tmp_path / "gold.xlsx")
    (tmp_path / "system.csv").write_text("id,label\n2,yes\n1,yes\n")
    files = (tmp_path / "gold.xlsx", tmp_path / "system.csv")
    assert "50.00" in run("score", "--technology", "classification", *files, "--metric", "accuracy")

    (tmp_path / "bundle.zip").write_bytes(examples.codalab_bundle())
    run("task", "convert", tmp_path / "bundle.zip", "--out", tmp_path / "task")
    assert list((tmp_path / "task").rglob("*.md"))


def test_the_demo(tmp_path, scratch):
    test_demo.test_the_demo_fills_its_tasks_and_leaves_the_real_instance_alone(tmp_path, scratch)
    assert_no_warning((tmp_path / "demo-0.log").read_text())


def send_form(browser, path, **fields):
    browser.get(path).raise_for_status()
    return browser.post(path, data={"csrfmiddlewaretoken": browser.cookies["csrftoken"], **fields})


@pytest.mark.parametrize("mode", ["embedded", "postgres"])
def test_the_service(mode, tmp_path):
    slug = "main-ner-wnut17"
    with running_service(mode, tmp_path, EVALSITE_LOG_LEVEL="INFO") as service:
        test_main_job.test_real_submissions_reach_the_leaderboard(
            service, "ner-wnut17", "f1", "uh_ritual", "41.86", False
        )
        with httpx.Client(base_url=service.url, trust_env=False, timeout=120) as browser:
            passwords = {"password1": PASSWORD, "password2": PASSWORD}
            assert send_form(browser, "/accounts/signup/", username="newcomer", **passwords).is_redirect
            assert send_form(browser, "/accounts/logout/").is_redirect
            login = {"login": f"{slug}-organiser", "password": PASSWORD}
            assert send_form(browser, "/accounts/login/", **login).is_redirect
            for page in ("", "leaderboard/", "organise/"):
                assert (
                    slug
                    in browser.get(f"/tasks/{slug}/{page}", follow_redirects=True).raise_for_status().text
                )

        assert "uh_ritual" in service.run("task", "results", slug, "--format", "csv").stdout
        figure = service.api("GET", f"tasks/{slug}/results/pdf/", params={"content": "intervals"})
        assert figure.content.startswith(b"%PDF")
        assert "openapi" in service.api("GET", "schema/").raise_for_status().text
        service.wait_until_idle()

    assert_no_warning(service.logs())
    records = [json.loads(line) for line in service.logs().splitlines() if line.startswith("{")]
    assert records
    assert all({"level", "logger", "timestamp"} <= record.keys() for record in records)
