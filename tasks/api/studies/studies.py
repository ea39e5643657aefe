"""Reliability studies of a task, and its planner."""

import msgspec
from django.http import FileResponse
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from evalsite.reliability.planning.from_pilot import Plan
from evalsite.reliability.study.report import study_files
from tasks.api.common.base import (
    FILE,
    NOTHING,
    PageQuery,
    PlaceQuery,
    SignedInView,
    body,
    done,
    page_of,
    paged,
    query,
    respond,
)
from tasks.api.studies import library
from tasks.attachments import attachment
from tasks.disclosure import Viewer
from tasks.services.studies import pilot_systems, task_studies
from tasks.services.studies.library import LibraryEntry, publish_model, withdraw_model
from tasks.services.studies.task_studies import Reliability, StudyFacts

METRIC = "One of the leaderboard's metrics; by default the one that ranks."


class StudyWithFiles(StudyFacts):
    files: list[str]


class NewStudySerializer(PlaceQuery):
    method = serializers.ChoiceField(["default", "classic"], default="default")
    metric = serializers.CharField(required=False, help_text=METRIC)
    purpose = serializers.CharField(
        required=False, allow_blank=True, help_text="Step 1. It is in the summary."
    )
    evaluation_type = serializers.CharField(required=False, allow_blank=True, help_text="Step 2, likewise.")
    procedure = serializers.CharField(required=False, allow_blank=True, help_text="Step 3, likewise.")


class TaskPlanQuery(PlaceQuery):
    metric = serializers.CharField(required=False, help_text=METRIC)
    tolerance = serializers.FloatField(required=False, help_text="By default the task's.")
    tokens = serializers.IntegerField(required=False, help_text="A size to ask about; by default the gold's.")


class StudiesView(SignedInView):
    @extend_schema(parameters=[PageQuery], responses=page_of(StudyFacts))
    def get(self, request: Request, slug: str) -> Response:
        """For organisers: the task's studies, newest first."""
        return paged(request, task_studies.list_studies(Viewer.of(request.user, slug)), StudyFacts)

    @extend_schema(request=NewStudySerializer, responses={202: StudyFacts})
    def post(self, request: Request, slug: str) -> Response:
        """For organisers: queue a study of a leaderboard's baselines and primary entries."""
        return respond(
            task_studies.start_study(Viewer.of(request.user, slug), **body(NewStudySerializer, request)), 202
        )


class StudyView(SignedInView):
    @extend_schema(responses=StudyWithFiles)
    def get(self, request: Request, slug: str, study: int) -> Response:
        """For organisers: a study's status and, once it is done, its summary and the names of its files."""
        facts = task_studies.get_study(Viewer.of(request.user, slug), study)
        names = []
        if facts.status == "done":
            names = [
                task_studies.ARCHIVE,
                *study_files(task_studies.read_study(Viewer.of(request.user, slug), study)),
            ]
        return respond(StudyWithFiles(**msgspec.structs.asdict(facts), files=names))

    @extend_schema(responses=NOTHING)
    def delete(self, request: Request, slug: str, study: int) -> Response:
        """For organisers: delete a study."""
        task_studies.delete_study(Viewer.of(request.user, slug), study)
        return done()


class StudyFileView(SignedInView):
    @extend_schema(responses=FILE)
    def get(self, request: Request, slug: str, study: int, name: str) -> FileResponse:
        """For organisers: report.html, study.json, model.json, a table's CSV, or all of them as study.zip."""
        return attachment(task_studies.study_file(Viewer.of(request.user, slug), study, name))


class StudyPublicationView(APIView):
    @extend_schema(request=None, responses=LibraryEntry)
    def put(self, request: Request, slug: str, study: int) -> Response:
        """For organisers: publish the study's model in the library."""
        return respond(publish_model(Viewer.of(request.user, slug), study))

    @extend_schema(responses=NOTHING)
    def delete(self, request: Request, slug: str, study: int) -> Response:
        """For organisers: withdraw the study's model from the library."""
        withdraw_model(Viewer.of(request.user, slug), study)
        return done()


class ReliabilityView(APIView):
    @extend_schema(parameters=[PlaceQuery], responses=Reliability)
    def get(self, request: Request, slug: str) -> Response:
        """Summaries of a leaderboard's latest studies. There are none while its scores are hidden."""
        return respond(task_studies.reliability(Viewer.of(request.user, slug), **query(PlaceQuery, request)))


class TaskPlanView(SignedInView):
    @extend_schema(parameters=[TaskPlanQuery], responses=Plan)
    def get(self, request: Request, slug: str) -> Response:
        """For organisers: the data that a tolerance needs, from the baselines. It works on a draft."""
        return respond(
            pilot_systems.plan_task(Viewer.of(request.user, slug), **query(TaskPlanQuery, request))
        )


_STUDY = "tasks/<slug:slug>/studies/<int:study>/"
urlpatterns = [
    path("tasks/<slug:slug>/studies/", StudiesView.as_view(), name="studies"),
    path(_STUDY, StudyView.as_view(), name="study"),
    path(f"{_STUDY}files/<str:name>", StudyFileView.as_view(), name="study-file"),
    path(f"{_STUDY}publication/", StudyPublicationView.as_view(), name="study-publication"),
    path("tasks/<slug:slug>/reliability/", ReliabilityView.as_view(), name="reliability"),
    path("tasks/<slug:slug>/plan/", TaskPlanView.as_view(), name="task-plan"),
    *library.urlpatterns,
]
