"""The model library, and predictions and plans from its models or from a saved one."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from evalsite.common.user_values import read_variables
from evalsite.reliability.planning.from_model import plan_from_model
from evalsite.reliability.planning.from_pilot import Plan
from evalsite.reliability.portable.prediction import Prediction, Query
from evalsite.reliability.portable.saved import AnyModel, read_model
from tasks.api.common.base import PageQuery, Shape, Upload, body, page_of, paged, query, respond
from tasks.services.files import stored_files
from tasks.services.studies import library
from tasks.services.studies.library import LibraryEntry


class ModelPlanQuery(Shape):
    score = serializers.FloatField(required=False, help_text="The score to expect.")
    tokens = serializers.FloatField(required=False, help_text="The size of the test set.")
    tolerance = serializers.FloatField(required=False)
    variable = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        max_length=50,
        help_text="NAME=VALUE, for the model's `inputs`.",
    )


class PredictionQuery(ModelPlanQuery):
    score = serializers.FloatField(help_text="A fraction, or a rate for each page.")
    targets = serializers.FloatField(required=False, help_text="Such as the number of entities, if known.")
    documents = serializers.FloatField(required=False)


class SavedPlanSerializer(ModelPlanQuery):
    file = Upload(help_text="A study's model.json.")


class SavedPredictionSerializer(PredictionQuery):
    file = Upload(help_text="A study's model.json.")


class LibraryView(APIView):
    @extend_schema(parameters=[PageQuery], responses=page_of(LibraryEntry))
    def get(self, request: Request) -> Response:
        """The models from tasks and the published ones, each with its range and verification."""
        return paged(request, library.library_models(), LibraryEntry)


class LibraryModelView(APIView):
    @extend_schema(responses=LibraryEntry)
    def get(self, request: Request, name: str) -> Response:
        """One model of the library."""
        return respond(library.library_entry(name))


class LibraryPredictionView(APIView):
    @extend_schema(parameters=[PredictionQuery], responses=Prediction)
    def get(self, request: Request, name: str) -> Response:
        """An interval for a bare score. Input outside the model's range is refused, with the range."""
        return _predict(library.library_model(name), query(PredictionQuery, request))


class LibraryPlanView(APIView):
    @extend_schema(parameters=[ModelPlanQuery], responses=Plan)
    def get(self, request: Request, name: str) -> Response:
        """The data that a tolerance needs, from this model alone."""
        return _plan(library.library_model(name), query(ModelPlanQuery, request))


class SavedPredictionView(APIView):
    rate_scopes = {"POST": "format_check"}

    @extend_schema(request={"multipart/form-data": SavedPredictionSerializer}, responses=Prediction)
    def post(self, request: Request) -> Response:
        """An interval for a bare score, from a saved model. The file is not kept."""
        sent = body(SavedPredictionSerializer, request)
        return _predict(read_model(stored_files.as_source(sent.pop("file"))), sent)


class SavedPlanView(APIView):
    rate_scopes = {"POST": "format_check"}

    @extend_schema(request={"multipart/form-data": SavedPlanSerializer}, responses=Plan)
    def post(self, request: Request) -> Response:
        """The data that a tolerance needs, from a saved model. The file is not kept."""
        sent = body(SavedPlanSerializer, request)
        return _plan(read_model(stored_files.as_source(sent.pop("file"))), sent)


def _predict(model: AnyModel, asked: dict[str, Any]) -> Response:
    variables = read_variables(" ".join(asked.pop("variable", ())))
    return respond(model.predict(Query(**asked, variables=variables)))


def _plan(model: AnyModel, asked: dict[str, Any]) -> Response:
    variables = read_variables(" ".join(asked.pop("variable", ())))
    return respond(plan_from_model(model, **asked, variables=variables))


urlpatterns = [
    path("models/", LibraryView.as_view(), name="library"),
    path("models/<slug:name>/", LibraryModelView.as_view(), name="library-model"),
    path("models/<slug:name>/prediction/", LibraryPredictionView.as_view(), name="library-prediction"),
    path("models/<slug:name>/plan/", LibraryPlanView.as_view(), name="library-plan"),
    path("predictions/", SavedPredictionView.as_view(), name="saved-prediction"),
    path("plans/", SavedPlanView.as_view(), name="saved-plan"),
]
