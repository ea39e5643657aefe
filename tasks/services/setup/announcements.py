"""What organisers tell their participants while a task runs."""

from django.conf import settings
from django.core.mail import EmailMessage
from django.db.models import QuerySet
from django.urls import reverse

from tasks.disclosure import Viewer
from tasks.models import Announcement, Participant, Task
from tasks.services.common import audit
from tasks.services.common.access import organising
from tasks.services.common.errors import Conflict, first_or_not_found
from tasks.services.common.validation import check
from tasks.services.files.apart import reads_files
from tasks.services.golds.leaks.copies import refuse_gold_in_text

MAX_ANNOUNCEMENTS = 200


def list_announcements(viewer: Viewer) -> QuerySet[Announcement]:
    """The announcements, newest first, for anyone who can see the task."""
    return viewer.task.announcements.all()


@reads_files
def announce(viewer: Viewer, title: str, text: str = "") -> tuple[Announcement, int]:
    """The new announcement, and the number of mails queued. Sending the latest again changes nothing."""
    with organising(viewer) as viewer:
        announcement = Announcement(task=viewer.task, title=title, text=text)
        check(announcement)
        earlier = list_announcements(viewer)
        latest = earlier.first()
        if latest and (latest.title, latest.text) == (announcement.title, announcement.text):
            return latest, 0
        if earlier.count() >= MAX_ANNOUNCEMENTS:
            raise Conflict(f"A task has at most {MAX_ANNOUNCEMENTS} announcements. Remove an old one.")
        refuse_gold_in_text(viewer.task, announcement.text, "text", "The announcement")
        announcement.save()
        audit.record(viewer, "announcement added", announcement.title)
        addresses = _addresses(viewer.task)
        # The queue is in the database, so a rollback takes these back too.
        for address in addresses:
            _mail(announcement, address).send()
        return announcement, len(addresses)


def remove_announcement(viewer: Viewer, announcement_id: int) -> None:
    with organising(viewer) as viewer:
        announcement = first_or_not_found(
            list_announcements(viewer).filter(pk=announcement_id), "There is no such announcement."
        )
        announcement.delete()
        audit.record(viewer, "announcement removed", announcement.title)


def _addresses(task: Task) -> list[str]:
    if task.draft or not settings.MAIL_CONFIGURED:
        return []
    entered = task.participants.filter(user__is_active=True).exclude(status=Participant.Status.REJECTED)
    return sorted(set(entered.exclude(user__email="").values_list("user__email", flat=True)))


def _mail(announcement: Announcement, address: str) -> EmailMessage:
    """The mail to one person. Each gets their own, so that nobody learns who else has entered."""
    task = announcement.task
    footer = f"You get this because you have entered {task.title}."
    if settings.PUBLIC_URL:
        footer += f"\n{settings.PUBLIC_URL}{reverse('task', args=[task.slug])}"
    return EmailMessage(
        f"[{task.slug}] {announcement.title}",
        f"{announcement.text or announcement.title}\n\n-- \n{footer}\n",
        to=[address],
        reply_to=[task.contact] if task.contact else [],
    )
