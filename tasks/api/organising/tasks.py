"""Tasks: listing them, and creating or changing one by fields or by `task.yaml`."""

from typing import Any

from django.urls import path
from rest_framework import serializers
from rest_framework.response import Response

from evalsite.common.errors import InputError
from tasks.api.common.endpoints import BaseView, PageOf, SignedInView, endpoint
from tasks.api.common.shapes import SearchQuery, Shape, Upload
from tasks.disclosure import Actor, Viewer
from tasks.models import AuditEvent, Task
from tasks.services.common import audit
from tasks.services.files import stored_files
from tasks.services.setup import creations, notices, tasks
from tasks.services.setup.from_file import task_files


class TaskSerializer(serializers.ModelSerializer[Task]):
    slug = serializers.SlugField(max_length=50)
    organisers: Any = serializers.SlugRelatedField("username", many=True, read_only=True)

    class Meta:
        model = Task
        fields = ("slug", *tasks.SETTINGS, "draft", "organisers", "created_at")
        read_only_fields = ("draft", "created_at")


class TaskWithNoticesSerializer(TaskSerializer):
    """For the organiser who asks."""

    notices = serializers.SerializerMethodField(help_text="What to know of the set-up, in sentences.")

    class Meta(TaskSerializer.Meta):
        fields = (*TaskSerializer.Meta.fields, "notices")  # type: ignore[assignment]

    def get_notices(self, task: Task) -> list[str]:
        return notices.task_notices(Viewer.of(self.context["user"], task))


class TaskChangeSerializer(serializers.ModelSerializer[Task]):
    class Meta:
        model = Task
        fields = (*tasks.SETTINGS, "draft")


class TaskFileSerializer(Shape):
    task_file = Upload()
    files = serializers.ListField(child=Upload(), default=list, help_text="The files that it names.")
    packed_files = Upload(required=False, help_text="In place of `files`: one zip of them, in order.")
    paths = serializers.ListField(
        child=serializers.CharField(trim_whitespace=False),
        default=list,
        help_text="The path of each, as the task file writes it. Needed where two files have one name.",
    )
    scorer_versions = serializers.ListField(
        child=serializers.RegexField(r"^[-\w]+=[0-9a-f]{12}$"),
        default=list,
        help_text="`TRACK=VERSION` for each track's own scorer. Without it, the first scorer tells it.",
    )


class UpdateFileSerializer(TaskFileSerializer):
    dry_run = serializers.BooleanField(default=False, help_text="Only list what would change.")
    prefer = serializers.ChoiceField(
        ["file", "task"], required=False, help_text="Which side wins a conflict. Without it, one is refused."
    )
    reason = serializers.CharField(
        default="", allow_blank=True, help_text="Why a gold changes. Shown on its leaderboard."
    )


class ChangeSerializer(Shape):
    setting = serializers.CharField()
    before = serializers.CharField()
    after = serializers.CharField()


class OutcomeSerializer(Shape):
    changes = ChangeSerializer(many=True)
    conflicts = ChangeSerializer(many=True, help_text="Those changes that undo one made in another way.")
    kept = ChangeSerializer(many=True, help_text="Changes made on the site, which the file leaves alone.")


class UpdatedTaskSerializer(TaskWithNoticesSerializer, OutcomeSerializer):
    class Meta(TaskWithNoticesSerializer.Meta):
        fields = (*TaskWithNoticesSerializer.Meta.fields, "changes", "conflicts", "kept")  # type: ignore[assignment]


class AuditEventSerializer(serializers.ModelSerializer[AuditEvent]):
    class Meta:
        model = AuditEvent
        fields = ("at", "actor", "action", "detail")


class TasksView(BaseView):
    @endpoint(PageOf(TaskSerializer), query=SearchQuery)
    def get(self, user: Actor, search: str) -> object:
        """Published tasks, and the caller's own drafts."""
        return tasks.list_tasks(user, search).prefetch_related("organisers")

    @endpoint(TaskSerializer, status=201, body=TaskSerializer)
    def post(self, user: Actor, **sent: Any) -> object:
        """Create a draft. Add a track, a phase and their gold, then set `draft` to false."""
        return creations.create_draft(user, **sent)


class TaskView(BaseView):
    @endpoint(TaskSerializer)
    def get(self, viewer: Viewer) -> object:
        """One task's settings."""
        return viewer.task

    @endpoint(TaskSerializer, body=TaskChangeSerializer)
    def patch(self, viewer: Viewer, **settings: Any) -> object:
        """Change settings, or publish the task."""
        return tasks.change_task(viewer, **settings)

    @endpoint()
    def delete(self, viewer: Viewer) -> None:
        """Delete a task that no team has submitted to."""
        tasks.delete_task(viewer)


class NewTaskFileView(BaseView):
    @endpoint(TaskWithNoticesSerializer, status=201, body=TaskFileSerializer)
    def post(self, user: Actor, **sent: Any) -> object:
        """Create a task from `task.yaml` and the files that it names."""
        return task_files.create_task_from_file(user, *_sent_files(user, sent))


class TaskFileView(BaseView):
    @endpoint(UpdatedTaskSerializer, body=UpdateFileSerializer)
    def put(self, viewer: Viewer, **sent: Any) -> object:
        """Apply what has changed in `task.yaml` since the last one. A changed gold rescores."""
        options = {name: sent[name] for name in ("dry_run", "prefer", "reason") if name in sent}
        outcome = task_files.update_task_from_file(viewer, *_sent_files(viewer.user, sent), **options)
        viewer.task.refresh_from_db()
        updated = TaskWithNoticesSerializer(viewer.task, context={"user": viewer.user})
        return Response({**updated.data, **OutcomeSerializer(outcome).data})


class OrganiserView(BaseView):
    @endpoint()
    def put(self, viewer: Viewer, username: str) -> None:
        """Add a co-organiser, who gets the same rights, the gold included."""
        tasks.add_organiser(viewer, username)

    @endpoint()
    def delete(self, viewer: Viewer, username: str) -> None:
        """Remove an organiser."""
        tasks.remove_organiser(viewer, username)


class AuditView(SignedInView):
    @endpoint(PageOf(AuditEventSerializer))
    def get(self, viewer: Viewer) -> object:
        """For organisers: what was done to the task, newest first."""
        return audit.audit_log(viewer)


def _sent_files(
    user: Actor, sent: dict[str, Any]
) -> tuple[stored_files.Upload, dict[str, stored_files.Upload], dict[str, str]]:
    if "packed_files" in sent:
        sent["files"] += task_files.unpack_files(user, sent["packed_files"])
    paths = sent["paths"] or [file.name for file in sent["files"]]
    if len(set(paths)) != len(paths) or len(paths) != len(sent["files"]):
        raise InputError("The files cannot be told apart.", "Give one distinct `paths` value for each file.")
    versions = dict(pair.split("=") for pair in sent["scorer_versions"])
    return sent["task_file"], dict(zip(paths, sent["files"], strict=True)), versions


urlpatterns = [
    path("tasks/", TasksView.as_view(), name="tasks"),
    path("tasks/<slug:slug>/", TaskView.as_view(), name="task"),
    path("task-files/", NewTaskFileView.as_view(), name="task-files"),
    path("tasks/<slug:slug>/task-file/", TaskFileView.as_view(), name="task-file"),
    path("tasks/<slug:slug>/organisers/<str:username>/", OrganiserView.as_view(), name="organiser"),
    path("tasks/<slug:slug>/audit/", AuditView.as_view(), name="audit"),
]
