"""A task's tracks, and the gold of each in each phase."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from tasks.api.common.base import (
    NOTHING,
    PageQuery,
    PlaceQuery,
    SignedInView,
    Upload,
    body,
    done,
    page_of,
    paged,
    query,
)
from tasks.disclosure import Viewer
from tasks.models import GoldVersion, Track
from tasks.services.golds import gold_versions, recutting
from tasks.services.golds.parsing import GoldFiles
from tasks.services.golds.shared_golds import sharing_in_words
from tasks.services.setup import tasks, tracks


class TrackChangeSerializer(serializers.ModelSerializer[Track]):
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


class TracksView(APIView):
    @extend_schema(parameters=[PageQuery], responses=page_of(TrackSerializer))
    def get(self, request: Request, slug: str) -> Response:
        """The task's tracks."""
        return paged(request, tasks.get_task(request.user, slug).tracks.all(), TrackSerializer)

    @extend_schema(request=TrackSerializer, responses={201: TrackSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Add a track."""
        track = tracks.add_track(Viewer.of(request.user, slug), **body(TrackSerializer, request))
        return Response(TrackSerializer(track).data, 201)


class TrackView(APIView):
    @extend_schema(request=TrackChangeSerializer, responses=TrackSerializer)
    def patch(self, request: Request, slug: str, track: str) -> Response:
        """Change a track. A change that bears on scores rescores it."""
        settings = body(TrackChangeSerializer, request, partial=True)
        return Response(
            TrackSerializer(tracks.update_track(Viewer.of(request.user, slug), track, **settings)).data
        )

    @extend_schema(responses=NOTHING)
    def delete(self, request: Request, slug: str, track: str) -> Response:
        """Remove a track that no team has submitted to."""
        tracks.remove_track(Viewer.of(request.user, slug), track)
        return done()


class GoldsView(SignedInView):
    @extend_schema(parameters=[PageQuery, PlaceQuery], responses=page_of(GoldSerializer))
    def get(self, request: Request, slug: str) -> Response:
        """For organisers: each version of a gold, with its profile."""
        return paged(
            request,
            gold_versions.gold_versions(Viewer.of(request.user, slug), **query(PlaceQuery, request)),
            GoldSerializer,
        )

    @extend_schema(request={"multipart/form-data": NewGoldSerializer}, responses={201: SentGoldSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Add a gold, or correct it. The leaderboard switches once every submission is rescored."""
        sent = body(NewGoldSerializer, request)
        files = {role: sent.pop(role, None) for role in ("gold", "modelling_gold", "documents", "input")}
        uploads = GoldFiles(**files, references=tuple(sent.pop("references")))
        version = gold_versions.set_gold(Viewer.of(request.user, slug), uploads, **sent)
        return Response(SentGoldSerializer(version).data, 201)


class RescoredSerializer(serializers.Serializer[Any]):
    phase = serializers.CharField(source="phase.slug")
    track = serializers.CharField(source="track.slug")


class RescoringView(SignedInView):
    @extend_schema(request=None, responses=RescoredSerializer(many=True))
    def post(self, request: Request, slug: str) -> Response:
        """Rescore the unpublished leaderboards whose intervals still rest on ten blocks."""
        boards = recutting.rescore_blocks(Viewer.of(request.user, slug))
        return Response(RescoredSerializer(boards, many=True).data)


urlpatterns = [
    path("tasks/<slug:slug>/tracks/", TracksView.as_view(), name="tracks"),
    path("tasks/<slug:slug>/tracks/<slug:track>/", TrackView.as_view(), name="track"),
    path("tasks/<slug:slug>/golds/", GoldsView.as_view(), name="golds"),
    path("tasks/<slug:slug>/rescore/", RescoringView.as_view(), name="rescore"),
]
