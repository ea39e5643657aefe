"""What a participant gets before submitting: the input, a sample, a format check and the state of play."""

from typing import Any

from django.urls import path
from rest_framework import serializers

from tasks.api.common.endpoints import FILE, BaseView, PageOf, SignedInView, endpoint
from tasks.api.common.shapes import FILES_HELP, PlaceQuery, Shape, Upload
from tasks.disclosure import Viewer
from tasks.services.golds import all_tracks, inputs, own_inputs
from tasks.services.submissions.uploads import uploading


class FileToCheckSerializer(PlaceQuery):
    file = serializers.ListField(child=Upload(), min_length=1, help_text=FILES_HELP)


class NewInputSerializer(PlaceQuery):
    input = Upload()
    everywhere = serializers.BooleanField(
        default=True, help_text="Also wherever the same gold had the same input."
    )


class AllInputsQuery(Shape):
    phase = serializers.CharField(required=False, help_text="Its slug. Needed only where there is a choice.")
    sample = serializers.BooleanField(default=False, help_text="The sample submissions instead.")


class QuotaSerializer(Shape):
    daily = serializers.IntegerField(allow_null=True)
    total = serializers.IntegerField(allow_null=True)
    remaining = serializers.IntegerField(allow_null=True)
    resets_at = serializers.DateTimeField()


class OpeningSerializer(Shape):
    phase = serializers.CharField(source="phase.slug")
    track = serializers.CharField(source="track.slug")
    state = serializers.CharField(help_text="upcoming, open, closed or published.")
    deadline = serializers.DateTimeField(allow_null=True)
    closed = serializers.CharField(allow_null=True, help_text="Why a submission would be refused now.")
    has_input = serializers.BooleanField()
    labels = serializers.ListField(child=serializers.CharField())
    quota = QuotaSerializer(allow_null=True)


class OpeningsView(BaseView):
    @endpoint(PageOf(OpeningSerializer))
    def get(self, viewer: Viewer) -> object:
        """Each track in each phase, with the caller's deadline and quota."""
        return inputs.openings(viewer)


class InputView(SignedInView):
    @endpoint(FILE, query=PlaceQuery)
    def get(self, viewer: Viewer, **asked: Any) -> object:
        """The test text without its answers."""
        return inputs.input_file(viewer, **asked)

    @endpoint(own_inputs.HandedInput, body=NewInputSerializer)
    def post(self, viewer: Viewer, input: Any, **sent: Any) -> object:
        """For organisers: add or replace it. No score changes, and a file that holds a gold is refused."""
        return own_inputs.set_input(viewer, input, **sent)


class AllInputsView(SignedInView):
    rate_scopes = {"GET": "format_check"}

    @endpoint(FILE, query=AllInputsQuery)
    def get(self, viewer: Viewer, **asked: Any) -> object:
        """A zip with the input of each track."""
        return all_tracks.all_inputs(viewer, **asked)


class SampleView(SignedInView):
    @endpoint(FILE, query=PlaceQuery)
    def get(self, viewer: Viewer, **asked: Any) -> object:
        """A valid submission, made from the input alone."""
        return inputs.sample_submission(viewer, **asked)


class FormatCheckView(BaseView):
    rate_scopes = {"POST": "format_check"}

    @endpoint(inputs.FormatCheck, query=PlaceQuery, body=FileToCheckSerializer)
    def post(self, viewer: Viewer, file: list[Any], **place: Any) -> object:
        """List a file's problems without scoring it. It costs no quota.

        For an upload of several tracks, the answer has `valid`, `tracks` and `unplaced`.
        """
        if uploading.has_several_tracks(viewer, place.get("phase"), place.get("track")):
            return all_tracks.check_upload(viewer, file, phase=place.get("phase"))
        return inputs.check_format(viewer, uploading.only_file(file), **place)


urlpatterns = [
    path("tasks/<slug:slug>/openings/", OpeningsView.as_view(), name="openings"),
    path("tasks/<slug:slug>/input/", InputView.as_view(), name="input"),
    path("tasks/<slug:slug>/inputs/", AllInputsView.as_view(), name="inputs"),
    path("tasks/<slug:slug>/sample/", SampleView.as_view(), name="sample"),
    path("tasks/<slug:slug>/format-checks/", FormatCheckView.as_view(), name="format-checks"),
]
