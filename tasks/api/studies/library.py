"""The model library, and predictions and plans from its models or from a saved one."""

from typing import Any

from django.urls import path
from rest_framework import serializers

from evalsite.common.user_values import read_variables
from evalsite.reliability.planning.from_model import plan_from_model
from evalsite.reliability.planning.from_pilot import Plan
from evalsite.reliability.portable.loading import read_model
from evalsite.reliability.portable.prediction import Prediction
from evalsite.reliability.portable.saved import AnyModel
from tasks.api.common.endpoints import BaseView, PageOf, endpoint
from tasks.api.common.shapes import Shape, TypedNumber, Upload
from tasks.disclosure import Actor
from tasks.services.files import stored_files
from tasks.services.studies import library
from tasks.services.studies.library import LibraryEntry


class ModelPlanQuery(Shape):
    score = TypedNumber(required=False, help_text="The score to expect.")
    tokens = TypedNumber(required=False, help_text="The size of the test set.")
    tolerance = TypedNumber(required=False)
    variable = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        max_length=50,
        help_text="NAME=VALUE, for the model's `inputs`.",
    )


class PredictionQuery(ModelPlanQuery):
    score = TypedNumber(help_text="Such as 0.912 or 91.2, or a rate for each page.")
    targets = TypedNumber(required=False, help_text="Such as the number of entities, if known.")
    documents = TypedNumber(required=False)


class SavedPlanSerializer(ModelPlanQuery):
    file = Upload(help_text="A study's model.json.")


class SavedPredictionSerializer(PredictionQuery):
    file = Upload(help_text="A study's model.json.")


class LibraryView(BaseView):
    @endpoint(PageOf(LibraryEntry))
    def get(self, user: Actor) -> object:
        """The models from tasks and the published ones, each with its range and verification."""
        return library.library_models()


class LibraryModelView(BaseView):
    @endpoint(LibraryEntry)
    def get(self, user: Actor, name: str) -> object:
        """One model of the library."""
        return library.library_entry(name)


class LibraryPredictionView(BaseView):
    @endpoint(Prediction, query=PredictionQuery)
    def get(self, user: Actor, name: str, **asked: Any) -> object:
        """An interval for a bare score. Input outside the model's range is refused, with the range."""
        return _predict(library.library_model(name), asked)


class LibraryPlanView(BaseView):
    @endpoint(Plan, query=ModelPlanQuery)
    def get(self, user: Actor, name: str, **asked: Any) -> object:
        """The data that a tolerance needs, from this model alone."""
        return _plan(library.library_model(name), asked)


class SavedPredictionView(BaseView):
    rate_scopes = {"POST": "format_check"}

    @endpoint(Prediction, body=SavedPredictionSerializer)
    def post(self, user: Actor, file: Any, **sent: Any) -> object:
        """An interval for a bare score, from a saved model. The file is not kept."""
        return _predict(read_model(stored_files.as_source(file)), sent)


class SavedPlanView(BaseView):
    rate_scopes = {"POST": "format_check"}

    @endpoint(Plan, body=SavedPlanSerializer)
    def post(self, user: Actor, file: Any, **sent: Any) -> object:
        """The data that a tolerance needs, from a saved model. The file is not kept."""
        return _plan(read_model(stored_files.as_source(file)), sent)


def _predict(model: AnyModel, asked: dict[str, Any]) -> Prediction:
    variables = read_variables(" ".join(asked.pop("variable", ())))
    return model.predict(model.read_query(**asked, variables=variables))


def _plan(model: AnyModel, asked: dict[str, Any]) -> Plan:
    variables = read_variables(" ".join(asked.pop("variable", ())))
    return plan_from_model(model, **asked, variables=variables)


urlpatterns = [
    path("models/", LibraryView.as_view(), name="library"),
    path("models/<slug:name>/", LibraryModelView.as_view(), name="library-model"),
    path("models/<slug:name>/prediction/", LibraryPredictionView.as_view(), name="library-prediction"),
    path("models/<slug:name>/plan/", LibraryPlanView.as_view(), name="library-plan"),
    path("predictions/", SavedPredictionView.as_view(), name="saved-prediction"),
    path("plans/", SavedPlanView.as_view(), name="saved-plan"),
]
