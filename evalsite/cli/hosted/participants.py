"""A participant's commands. They go to EVALSITE_URL, as the user of EVALSITE_TOKEN."""

from itertools import chain
from pathlib import Path
from types import SimpleNamespace
from typing import Annotated, Any

import typer

import evalsite
from evalsite.cli.hosted import across_tracks, tables, uploads
from evalsite.cli.hosted.options import (
    Out,
    Page,
    PageSize,
    Phase,
    Search,
    SubmissionId,
    Task,
    Track,
    deliver,
    page_note,
    require_track,
)
from evalsite.cli.options import AsJson
from evalsite.cli.output import print_json, progress_bar, say, warn, warn_notes
from evalsite.common.errors import Problem, refuse_any
from evalsite.common.scales import read_scale
from evalsite.reports.precision import describe_precision
from evalsite.reports.ranks import LEGEND, UNPLACED, lay_out, lines_before

app = typer.Typer()
app.add_typer(across_tracks.app)


@app.command()
def enter(
    task: Task,
    accept_terms: Annotated[bool, typer.Option("--accept-terms", help="Accept the task's terms.")] = False,
    team: Annotated[str, typer.Option(help="Your team's name; by default, yours.")] = "",
    anonymous: Annotated[
        bool, typer.Option("--anonymous", help="Hide it until results are published.")
    ] = False,
) -> None:
    """Enter a task, accept its terms, or name your team."""
    client = evalsite.Client()
    entered = client.enter(task, accept_terms=accept_terms, team_name=team, anonymous=anonymous or None)
    say(f"Your registration is {entered['status']}. {entered['reason']}".strip())
    if entered["status"] == "rejected":
        return
    own = client.team(task)
    say(f"Your team is {own['name']}, and is {'anonymous' if own['anonymous'] else 'not anonymous'}.")
    if own["disqualified_for"]:
        say(f"It is disqualified: {own['disqualified_for']}")


@app.command("input")
def download_input(
    task: Task,
    sample: Annotated[bool, typer.Option("--sample", help="Get a sample submission instead.")] = False,
    all_tracks: Annotated[bool, typer.Option("--all", help="Get a zip with that of each track.")] = False,
    out: Out = None,
    phase: Phase = None,
    track: Track = None,
) -> None:
    """Download a task's test text."""
    client = evalsite.Client()
    if all_tracks and track:
        raise evalsite.InputError("There is both --all and --track.", "Keep one.")
    if all_tracks:
        content = client.inputs(task, out, phase=phase, sample=sample)
    elif sample:
        content = client.sample(task, out, phase=phase, track=track)
    else:
        content = client.input(task, out, phase=phase, track=track)
    deliver(content, out)


@app.command()
def submit(
    task: Task,
    file: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...",
            help="The system's output. For several tracks: an archive, a folder or several files.",
        ),
    ],
    name: Annotated[str | None, typer.Option(help="The system's name; by default, the file's stem.")] = None,
    description: Annotated[str | None, typer.Option(help="A few words about the system.")] = None,
    link: Annotated[str | None, typer.Option(help="Its paper or code.")] = None,
    contrastive: Annotated[bool, typer.Option("--contrastive", help="Show it without a rank.")] = False,
    wait: Annotated[bool, typer.Option("--wait", help="Wait for the result.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only check the format. It costs no quota.")
    ] = False,
    phase: Phase = None,
    track: Track = None,
    as_json: AsJson = False,
) -> None:
    """Send a system's output to a task."""
    client = evalsite.Client()
    with progress_bar() as progress:
        progress("Uploading", 0, 2)
        if dry_run:
            result = client.check(task, file, phase=phase, track=track)
        else:
            fields = {"name": name, "description": description, "link": link, "contrastive": contrastive}
            result = client.submit(task, file, wait=False, phase=phase, track=track, **fields)
            if wait and "tracks" in result:
                result = client.wait_for_upload(
                    result["id"], lambda state: progress("Scoring", *uploads.count_ended(state))
                )
            elif wait:
                result = client.wait(result["id"], lambda state: progress(_status(state), 1, 2))
    if as_json:
        print_json(result)
    elif "tracks" in result and dry_run:
        uploads.print_check(result)
    elif "tracks" in result:
        uploads.print_upload(result)
    elif not dry_run:
        _print_submission(client, result)
    elif result["valid"]:
        say("The format is right. Nothing was submitted.")
    if "tracks" in result:
        uploads.report_faults(result)
        return
    for warning in result["warnings"]:
        warn(f"Warning: {warning}")
    if result.get("status") == "failed":
        raise ConnectionError(" ".join(str(Problem(**problem)) for problem in result["problems"]))
    refuse_any(Problem(**problem) for problem in result["problems"])


@app.command()
def submissions(
    task: Task,
    everyone: Annotated[bool, typer.Option("--everyone", help="For organisers: all teams'.")] = False,
    phase: Phase = None,
    track: Track = None,
    as_json: AsJson = False,
) -> None:
    """List your team's submissions."""
    client = evalsite.Client()
    found = client.submissions(task, everyone=everyone, phase=phase, track=track)
    if as_json:
        print_json({"submissions": found})
        return
    places = {(each["phase"], each["track"]) for each in found if each["metrics"]}
    rankings = {place: _columns(client, task, *place)[0] for place in places}
    say(tables.submissions_table(found, rankings).to_text())
    changes = chain.from_iterable(each["changes"] for each in found)
    warn_notes(dict.fromkeys(map(_change_note, changes)))
    warn_notes({each.get("waiting_for") for each in found})
    for each in found:
        for warning in each["warnings"] if each["contrastive"] else ():
            warn(f"Warning: submission {each['id']}: {warning}")


@app.command()
def upload(number: SubmissionId, as_json: AsJson = False) -> None:
    """Show an upload for several tracks, with a line for each."""
    found = evalsite.Client().upload(number)
    if as_json:
        print_json(found)
    else:
        uploads.print_upload(found)


@app.command()
def primary(
    submission: SubmissionId,
    whole: uploads.WholeUpload = None,
    release: Annotated[
        bool, typer.Option("--release", help="Let later submissions replace it again.")
    ] = False,
) -> None:
    """Keep a submission as a ranked row of your team."""
    client = evalsite.Client()
    is_whole = uploads.means_whole_upload(client, submission, whole)
    if release:
        choose = client.choose_upload if is_whole else client.choose
        released = choose(submission, primary=False)
        say(f"Later submissions may now take the place of {released['name']}.")
    elif is_whole:
        chosen = client.choose_upload(submission, primary=True)
        say(f"{chosen['name']} is your primary entry in each track where it has a score.")
    else:
        say(f"{client.choose(submission, primary=True)['name']} is your primary entry.")


@app.command()
def withdraw(submission: SubmissionId, whole: uploads.WholeUpload = None) -> None:
    """Take a submission off the leaderboard for good."""
    client = evalsite.Client()
    if uploads.means_whole_upload(client, submission, whole):
        client.withdraw_upload(submission)
        say("The upload is withdrawn in all its tracks.")
    else:
        client.withdraw(submission)
        say(f"Submission {submission} is withdrawn.")


@app.command()
def announcements(task: Task, as_json: AsJson = False) -> None:
    """Show what a task's organisers have announced, newest first."""
    found = evalsite.Client().announcements(task)
    if as_json:
        print_json({"announcements": found})
        return
    for each in found:
        say(f"{each['at'][:10]}  {each['title']} (number {each['id']})")
        for line in each["text"].splitlines():
            say(f"  {line}")
    if not found:
        say("Nothing is announced yet.")


@app.command()
def leaderboard(
    task: Task,
    phase: Phase = None,
    track: Annotated[
        str | None, typer.Option(help="The track's slug, `overall` or `overall:SUBSET`.")
    ] = None,
    metric: Annotated[str | None, typer.Option(help="Show and sort by this metric.")] = None,
    domain: Annotated[str | None, typer.Option(help="For organisers: scores on one domain.")] = None,
    search: Search = None,
    page: Page = None,
    page_size: PageSize = None,
    as_json: AsJson = False,
) -> None:
    """Show a task's leaderboard."""
    client = evalsite.Client()
    require_track(client, task, track)
    standings = client.leaderboard(
        task,
        phase=phase,
        track=track,
        sort=metric,
        domain=domain,
        search=search,
        page=page,
        page_size=page_size,
    )
    if as_json:
        print_json(standings)
        return
    if standings["rows"] or standings["contrastive"]:
        _print_ranking(standings, is_whole=not (search or page or page_size))
    elif not standings["hidden"] and not standings["unranked"]:
        say("No ranked row was found." if search or page else "Nothing is scored yet.")
    for row in standings["unranked"]:
        say(f"Not ranked: {row['team']} ({row['name']}) lacks {', '.join(row['missing'])}.")
    warn_notes([page_note(standings), standings["hidden"], standings["rule"], *standings["notes"]])
    warn_notes(map(_change_note, standings["changes"]))


def _print_ranking(standings: dict[str, Any], *, is_whole: bool) -> None:
    """Lines, bands and the precision of a typical score need all the rows."""
    column = next(column for column in standings["columns"] if column["key"] == standings["sort"])
    rows = [SimpleNamespace(**row) for row in standings["rows"]]
    places = lay_out(rows, by_rank=is_whole and standings["sort"] == standings["ranking_metric"])
    places += [UNPLACED] * len(standings["contrastive"])
    if is_whole:
        scores = (row["metrics"][column["key"]] for row in standings["rows"])
        scale = read_scale(column["scale"])
        say(describe_precision(scores, scale, column["size_noun"], column["tolerance"]))
    say(tables.leaderboard_table(standings, column, places).to_text(rules_before=lines_before(places)))
    if any(place != UNPLACED for place in places):
        say(LEGEND)


def _change_note(change: dict[str, Any]) -> str:
    """One of a leaderboard's dated notes."""
    return f"{change['title']} on {change['at'][:10]}. {change['reason']}".strip()


def _status(submission: dict[str, Any]) -> str:
    place = submission["place_in_queue"]
    queue = f", number {place} in the queue" if place else ""
    if submission.get("waiting_for"):
        queue += f". {submission['waiting_for'].removesuffix('.')}"
    return f"Submission {submission['id']} is {submission['status']}{queue}"


def _print_submission(client: "evalsite.Client", submission: dict[str, Any]) -> None:
    say(f"{_status(submission)}. {submission['scores_hidden'] or ''}".strip())
    if submission["metrics"]:
        columns = _columns(client, submission["task"], submission["phase"], submission["track"])
        say(tables.submission_table(submission, columns).to_text())
        warn_notes([uploads.part_note(submission)])


def _columns(client: "evalsite.Client", task: str, phase: str, track: str) -> list[dict[str, Any]]:
    """The title and scale of each metric, the one that ranks first."""
    return client.leaderboard(task, phase=phase, track=track, page_size=1)["columns"]
