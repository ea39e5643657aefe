"""Reliability studies of a task, and its planner."""

from typing import Any

import msgspec
from django.urls import path
from rest_framework import serializers

from evalsite.reliability.planning.from_pilot import Plan
from evalsite.reliability.study.report import study_files
from tasks.api.common.endpoints import FILE, BaseView, PageOf, SignedInView, endpoint
from tasks.api.common.shapes import PlaceQuery, TypedNumber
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
    tolerance = TypedNumber(required=False, help_text="By default the task's.")
    tokens = TypedNumber(required=False, help_text="A size to ask about; by default the gold's.")


class StudiesView(SignedInView):
    @endpoint(PageOf(StudyFacts))
    def get(self, viewer: Viewer) -> object:
        """For organisers: the task's studies, newest first."""
        return task_studies.list_studies(viewer)

    @endpoint(StudyFacts, status=202, body=NewStudySerializer)
    def post(self, viewer: Viewer, **sent: Any) -> object:
        """For organisers: queue a study of a leaderboard's baselines and primary entries."""
        return task_studies.start_study(viewer, **sent)


class StudyView(SignedInView):
    @endpoint(StudyWithFiles)
    def get(self, viewer: Viewer, study: int) -> object:
        """For organisers: a study's status and, once it is done, its summary and the names of its files."""
        facts = task_studies.get_study(viewer, study)
        names = []
        if facts.status == "done":
            names = [task_studies.ARCHIVE, *study_files(task_studies.read_study(viewer, study))]
        return StudyWithFiles(**msgspec.structs.asdict(facts), files=names)

    @endpoint()
    def delete(self, viewer: Viewer, study: int) -> None:
        """For organisers: delete a study."""
        task_studies.delete_study(viewer, study)


class StudyFileView(SignedInView):
    @endpoint(FILE)
    def get(self, viewer: Viewer, study: int, name: str) -> object:
        """For organisers: report.html, study.json, model.json, a table's CSV, or all of them as study.zip."""
        return task_studies.study_file(viewer, study, name)


class StudyPublicationView(BaseView):
    @endpoint(LibraryEntry)
    def put(self, viewer: Viewer, study: int) -> object:
        """For organisers: publish the study's model in the library."""
        return publish_model(viewer, study)

    @endpoint()
    def delete(self, viewer: Viewer, study: int) -> None:
        """For organisers: withdraw the study's model from the library."""
        withdraw_model(viewer, study)


class ReliabilityView(BaseView):
    @endpoint(Reliability, query=PlaceQuery)
    def get(self, viewer: Viewer, **asked: Any) -> object:
        """Summaries of a leaderboard's latest studies. There are none while its scores are hidden."""
        return task_studies.reliability(viewer, **asked)


class TaskPlanView(SignedInView):
    @endpoint(Plan, query=TaskPlanQuery)
    def get(self, viewer: Viewer, **asked: Any) -> object:
        """For organisers: the data that a tolerance needs, from the baselines. It works on a draft."""
        return pilot_systems.plan_task(viewer, **asked)


_STUDY = "tasks/<slug:slug>/studies/<int:study>/"
urlpatterns = [
    path("tasks/<slug:slug>/studies/", StudiesView.as_view(), name="studies"),
    path(_STUDY, StudyView.as_view(), name="study"),
    path(f"{_STUDY}files/<str:name>", StudyFileView.as_view(), name="study-file"),
    path(f"{_STUDY}publication/", StudyPublicationView.as_view(), name="study-publication"),
    path("tasks/<slug:slug>/reliability/", ReliabilityView.as_view(), name="reliability"),
    path("tasks/<slug:slug>/plan/", TaskPlanView.as_view(), name="task-plan"),
]
