"""What the database saw, read past the service. A trigger notes every write of a result."""

from collections import Counter

from benchmarks.faults.own_scorer import OWN_SLUG
from benchmarks.faults.traffic import SLUG

_NOTE = "INSERT INTO results_written VALUES (NEW.submission_id)"
_WHEN = "AFTER UPDATE OF status ON tasks_evaluation FOR EACH ROW WHEN (NEW.status <> 'queued')"
_SQLITE = [f"CREATE TRIGGER note_result {_WHEN} BEGIN {_NOTE}; END"]
_POSTGRES = [
    f"CREATE FUNCTION note() RETURNS trigger AS $$ BEGIN {_NOTE}; RETURN NULL; END $$ LANGUAGE plpgsql",
    f"CREATE TRIGGER note_result {_WHEN} EXECUTE FUNCTION note()",
]


def start_ledger(service):
    service.sql("CREATE TABLE results_written (submission bigint)")
    for statement in _POSTGRES if "DATABASE_URL" in service.environment else _SQLITE:
        service.sql(statement)


def audit(traffic):
    """How many submissions broke each promise."""
    service, accepted = traffic.service, traffic.accepted
    stored = {row[0] for row in service.sql("SELECT id FROM tasks_submission")}
    written = Counter(row[0] for row in service.sql("SELECT submission FROM results_written"))
    reports = {
        number: service.submission(number, accepted[number].token) for number in stored & set(accepted)
    }
    stuck = {number for number, report in reports.items() if report["status"] in ("queued", "running")}
    owed = Counter(each.token for each in accepted.values() if each.status == "scored")
    return {
        "lost": len(set(accepted) - stored),
        "stuck": len(stuck),
        "scored twice": sum(count > 1 for count in written.values()),
        "no result written": len(set(reports) - stuck - set(written)),
        "stored twice": len(stored - set(accepted)),
        "wrong result": sum(not _right(reports[number], accepted[number]) for number in set(reports) - stuck),
        "quota wrongly spent": sum(
            abs(_quota_used(service, token) - owed[token]) for token in traffic.tokens
        ),
        "other error": len(traffic.errors),
    }


def _right(report, expected):
    if report["status"] != expected.status:
        return False
    if expected.score is None:
        return bool(report["problems"][0]["cause"])
    # Participants see four decimals.
    return abs(report["metrics"][expected.metric]["value"] - expected.score) <= 0.00005001


def _quota_used(service, token):
    used = 0
    for task in (SLUG, OWN_SLUG):
        openings = service.api("GET", f"tasks/{task}/openings/", token).raise_for_status().json()
        quota = openings["results"][0]["quota"]
        used += quota["total"] - quota["remaining"]
    return used
