"""A person's copy of what the site holds on them, and the deletion of their account."""

from collections.abc import Iterator
from typing import Any

import msgspec
from allauth.account.models import EmailAddress
from django.contrib.auth.models import User
from django.core.files import File
from django.db import transaction
from django.utils.text import get_valid_filename

from evalsite.common.errors import quote
from tasks.disclosure import Actor, Viewer, visible_tasks
from tasks.models import Membership, Participant, StoredFile, Submission, Task
from tasks.services.common import audit
from tasks.services.common.access import lock_task
from tasks.services.common.errors import Conflict
from tasks.services.common.validation import FieldError
from tasks.services.files.zips import write_zip
from tasks.services.people.accounts import list_tokens, signed_in
from tasks.services.people.team_changes import change_teams
from tasks.services.submissions.history import reports_of, with_details

# No user name has a space, so no later account can pass for this sender.
DELETED_SENDER = "a deleted account"


def export_own_data(user: Actor) -> "File[Any]":
    """A zip of `account.json` and the files that they sent. It has only what they may see now."""
    return write_zip("evalsite-account.zip", _contents(signed_in(user)))


def why_undeletable(user: User) -> str | None:
    for task in user.organised_tasks.all():
        if task.organisers.count() == 1:
            return f"You are the only organiser of {quote(task.title)}. Add another, or delete the task."
    if user.is_staff and not User.objects.filter(is_staff=True, is_active=True).exclude(pk=user.pk).exists():
        return "You are this site's only operator. Make another with `evalsite user update NAME --operator`."
    return None


def delete_account(user: Actor, password: str) -> None:
    """Teams keep their names and entries, but a team that is left empty withdraws those of open phases."""
    account = signed_in(user)
    if account.has_usable_password() and not account.check_password(password):
        raise FieldError("password", "That is not your password.", "Type it again.")
    with transaction.atomic():
        organised = Task.objects.filter(organisers=account)
        entered = Participant.objects.filter(user=account).values_list("task", flat=True)
        task_ids = sorted({*organised.values_list("pk", flat=True), *entered})
        # Always in one order, so that two deletions cannot deadlock.
        for task_id in task_ids:
            lock_task(task_id)
        if reason := why_undeletable(account):
            raise Conflict(reason)
        for task in Task.objects.filter(pk__in=task_ids):
            person = Viewer(account, task, is_organiser=False)
            Submission.objects.filter(person.sent_by_user()).update(sender=DELETED_SENDER)
            change_teams(person, None, withdraw_entries=True)
            audit.record(person, "account deleted")
        account.delete()


def _contents(user: User) -> Iterator[tuple[str, bytes | StoredFile]]:
    tasks = []
    entered = Participant.objects.filter(user=user, task__in=visible_tasks(user))
    for participant in entered.select_related("task"):
        person = Viewer(user, participant.task, is_organiser=False)
        sent = list(with_details().filter(person.sent_by_user()))
        for submission in sent:
            name = get_valid_filename(f"{submission.pk}-{submission.file.name[-80:]}")
            yield f"{person.task.slug}/{name}", submission.file
        memberships = Membership.objects.filter(task=person.task, user=user)
        tasks.append(
            {
                "task": person.task.slug,
                "status": participant.status,
                "reason": participant.reason,
                "registered_at": participant.registered_at,
                "terms_accepted_at": participant.terms_accepted_at,
                "teams": list(memberships.values("team__name", "joined_at", "left_at")),
                "submissions": reports_of(person, sent),
            }
        )
    boards = [
        {"title": board.title, "items": list(board.items.values("kind", "document", "submission"))}
        for board in user.boards.all()
    ]
    addresses = {user.email, *EmailAddress.objects.filter(user=user).values_list("email", flat=True)}
    account = {
        "username": user.username,
        "email_addresses": sorted(addresses - {""}),
        "joined_at": user.date_joined,
        "tokens": [token.name for token in list_tokens(user)],
        "organises": list(Task.objects.filter(organisers=user).values_list("slug", flat=True)),
        "tasks": tasks,
        "boards": boards,
    }
    yield "account.json", msgspec.json.format(msgspec.json.encode(account))
