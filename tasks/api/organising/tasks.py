"""Tasks: listing them, and creating or changing one by fields or by `task.yaml`."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from evalsite.common.errors import InputError
from tasks.api.common.base import (
    NOTHING,
    PageQuery,
    Shape,
    SignedInView,
    Upload,
    body,
    done,
    page_of,
    paged,
    query,
)
from tasks.disclosure import Viewer
from tasks.models import AuditEvent, Task
from tasks.services.common import audit
from tasks.services.files import stored_files
from tasks.services.setup import notices, tasks
from tasks.services.setup.from_file import task_files


class TaskSerializer(serializers.ModelSerializer[Task]):
    slug = serializers.SlugField(max_length=50)
    organisers: Any = serializers.SlugRelatedField("username", many=True, read_only=True)

    class Meta:
        model = Task
        fields = ("slug", *tasks.SETTINGS, "draft", "organisers", "created_at")
        read_only_fields = ("draft", "created_at")


class TaskWithNoticesSerializer(TaskSerializer):
    """For the organiser whose request is in the context."""

    notices = serializers.SerializerMethodField(help_text="What to know of the set-up, in sentences.")

    class Meta(TaskSerializer.Meta):
        fields = (*TaskSerializer.Meta.fields, "notices")  # type: ignore[assignment]

    def get_notices(self, task: Task) -> list[str]:
        return notices.task_notices(Viewer.of(self.context["request"].user, task))


def task_with_notices(request: Request, task: Task) -> dict[str, Any]:
    return TaskWithNoticesSerializer(task, context={"request": request}).data


class TaskChangeSerializer(serializers.ModelSerializer[Task]):
    class Meta:
        model = Task
        fields = (*tasks.SETTINGS, "draft")


class TaskQuery(PageQuery):
    search = serializers.CharField(default="")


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


class TasksView(APIView):
    @extend_schema(parameters=[TaskQuery], responses=page_of(TaskSerializer))
    def get(self, request: Request) -> Response:
        """Published tasks, and the caller's own drafts."""
        found = tasks.list_tasks(request.user, query(TaskQuery, request)["search"])
        return paged(request, found.prefetch_related("organisers"), TaskSerializer)

    @extend_schema(request=TaskSerializer, responses={201: TaskSerializer})
    def post(self, request: Request) -> Response:
        """Create a draft. Add a track, a phase and their gold, then set `draft` to false."""
        return Response(
            TaskSerializer(tasks.create_task(request.user, **body(TaskSerializer, request))).data, 201
        )


class TaskView(APIView):
    @extend_schema(responses=TaskSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """One task's settings."""
        return Response(TaskSerializer(tasks.get_task(request.user, slug)).data)

    @extend_schema(request=TaskChangeSerializer, responses=TaskSerializer)
    def patch(self, request: Request, slug: str) -> Response:
        """Change settings, or publish the task."""
        settings = body(TaskChangeSerializer, request, partial=True)
        task = tasks.change_task(Viewer.of(request.user, slug), **settings)
        return Response(TaskSerializer(task).data)

    @extend_schema(responses=NOTHING)
    def delete(self, request: Request, slug: str) -> Response:
        """Delete a task that no team has submitted to."""
        tasks.delete_task(Viewer.of(request.user, slug))
        return done()


class NewTaskFileView(APIView):
    @extend_schema(
        request={"multipart/form-data": TaskFileSerializer}, responses={201: TaskWithNoticesSerializer}
    )
    def post(self, request: Request) -> Response:
        """Create a task from `task.yaml` and the files that it names."""
        task = task_files.create_task_from_file(
            request.user, *_sent_files(request, body(TaskFileSerializer, request))
        )
        return Response(task_with_notices(request, task), 201)


class TaskFileView(APIView):
    @extend_schema(request={"multipart/form-data": UpdateFileSerializer}, responses=UpdatedTaskSerializer)
    def put(self, request: Request, slug: str) -> Response:
        """Apply what has changed in `task.yaml` since the last one. A changed gold rescores."""
        sent = body(UpdateFileSerializer, request)
        options = {name: sent[name] for name in ("dry_run", "prefer", "reason") if name in sent}
        outcome = task_files.update_task_from_file(
            Viewer.of(request.user, slug), *_sent_files(request, sent), **options
        )
        task = tasks.get_task(request.user, slug)
        return Response({**task_with_notices(request, task), **OutcomeSerializer(outcome).data})


class OrganiserView(APIView):
    @extend_schema(request=None, responses=NOTHING)
    def put(self, request: Request, slug: str, username: str) -> Response:
        """Add a co-organiser, who gets the same rights, the gold included."""
        tasks.add_organiser(Viewer.of(request.user, slug), username)
        return done()

    @extend_schema(responses=NOTHING)
    def delete(self, request: Request, slug: str, username: str) -> Response:
        """Remove an organiser."""
        tasks.remove_organiser(Viewer.of(request.user, slug), username)
        return done()


class AuditView(SignedInView):
    @extend_schema(parameters=[PageQuery], responses=page_of(AuditEventSerializer))
    def get(self, request: Request, slug: str) -> Response:
        """For organisers: what was done to the task, newest first."""
        return paged(request, audit.audit_log(Viewer.of(request.user, slug)), AuditEventSerializer)


def _sent_files(
    request: Request, sent: dict[str, Any]
) -> tuple[stored_files.Upload, dict[str, stored_files.Upload], dict[str, str]]:
    if "packed_files" in sent:
        sent["files"] += task_files.unpack_files(request.user, sent["packed_files"])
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
