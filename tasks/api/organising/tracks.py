"""A task's tracks, and the gold of each in each phase."""

from typing import Any

from django.urls import path
from rest_framework import serializers
from rest_framework.response import Response

from tasks.api.common.endpoints import BaseView, PageOf, SignedInView, endpoint
from tasks.api.common.shapes import PlaceQuery, Shape, TypedNumber, Upload
from tasks.disclosure import Viewer
from tasks.models import GoldVersion, Track
from tasks.services.golds import gold_versions, recutting
from tasks.services.golds.parsing import GoldFiles
from tasks.services.golds.shared_golds import sharing_in_words
from tasks.services.setup import tracks


class TrackChangeSerializer(serializers.ModelSerializer[Track]):
    tolerance = TypedNumber(required=False, allow_null=True)
    options = serializers.DictField(required=False)
    metrics = serializers.ListField(child=serializers.CharField(), required=False)
    labels = serializers.ListField(child=serializers.CharField(), required=False)

    class Meta:
        model = Track
        fields: tuple[str, ...] = tracks.SETTINGS
        extra_kwargs = {"title": {"required": False}}


class TrackSerializer(TrackChangeSerializer):
    class Meta(TrackChangeSerializer.Meta):
        fields = ("slug", *tracks.SETTINGS)


class GoldSerializer(serializers.ModelSerializer[GoldVersion]):
    profile = serializers.DictField()

    class Meta:
        model = GoldVersion
        fields = ("number", "reason", "created_at", "profile")


class SentGoldSerializer(GoldSerializer):
    sharing = serializers.SerializerMethodField(help_text="Which other phases and tracks have it.")

    class Meta(GoldSerializer.Meta):
        fields = (*GoldSerializer.Meta.fields, "sharing")  # type: ignore[assignment]

    def get_sharing(self, gold: GoldVersion) -> list[str]:
        return sharing_in_words(gold)


class NewGoldSerializer(PlaceQuery):
    gold = Upload()
    modelling_gold = Upload(required=False)
    documents = Upload(required=False)
    input = Upload(required=False)
    references = serializers.ListField(child=Upload(), default=list)
    reason = serializers.CharField(default="", allow_blank=True, help_text="Shown on the leaderboard.")
    keep_side_files = serializers.BooleanField(default=True, help_text="Keep those that are not sent again.")
    allow_invalid = serializers.BooleanField(
        default=False, help_text="Even if scored submissions no longer fit."
    )
    everywhere = serializers.BooleanField(
        default=None,
        allow_null=True,
        help_text="Whether all that share the gold get it too. By default, they get a correction.",
    )


class TracksView(BaseView):
    @endpoint(PageOf(TrackSerializer))
    def get(self, viewer: Viewer) -> object:
        """The task's tracks."""
        return viewer.task.tracks.all()

    @endpoint(TrackSerializer, status=201, body=TrackSerializer)
    def post(self, viewer: Viewer, **sent: Any) -> object:
        """Add a track."""
        return tracks.add_track(viewer, **sent)


class TrackView(BaseView):
    @endpoint(TrackSerializer, body=TrackChangeSerializer)
    def patch(self, viewer: Viewer, track: str, **settings: Any) -> object:
        """Change a track. A change that bears on scores rescores it."""
        return tracks.update_track(viewer, track, **settings)

    @endpoint()
    def delete(self, viewer: Viewer, track: str) -> None:
        """Remove a track that no team has submitted to."""
        tracks.remove_track(viewer, track)


class GoldsView(SignedInView):
    @endpoint(PageOf(GoldSerializer), query=PlaceQuery)
    def get(self, viewer: Viewer, **asked: Any) -> object:
        """For organisers: each version of a gold, with its profile."""
        return gold_versions.gold_versions(viewer, **asked)

    @endpoint(SentGoldSerializer, status=201, body=NewGoldSerializer)
    def post(self, viewer: Viewer, **sent: Any) -> object:
        """Add a gold, or correct it. The leaderboard switches once every submission is rescored."""
        files = {role: sent.pop(role, None) for role in ("gold", "modelling_gold", "documents", "input")}
        uploads = GoldFiles(**files, references=tuple(sent.pop("references")))
        return gold_versions.set_gold(viewer, uploads, **sent)


class RescoredSerializer(Shape):
    phase = serializers.CharField(source="phase.slug")
    track = serializers.CharField(source="track.slug")


class RescoringView(SignedInView):
    @endpoint(RescoredSerializer(many=True))
    def post(self, viewer: Viewer) -> object:
        """Rescore the unpublished leaderboards whose intervals still rest on ten blocks."""
        return Response(RescoredSerializer(recutting.rescore_blocks(viewer), many=True).data)


urlpatterns = [
    path("tasks/<slug:slug>/tracks/", TracksView.as_view(), name="tracks"),
    path("tasks/<slug:slug>/tracks/<slug:track>/", TrackView.as_view(), name="track"),
    path("tasks/<slug:slug>/golds/", GoldsView.as_view(), name="golds"),
    path("tasks/<slug:slug>/rescore/", RescoringView.as_view(), name="rescore"),
]
