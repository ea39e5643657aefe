"""The fields and the queries that several endpoints take."""

from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

FILES_HELP = "One file. For several tracks: a zip or a tar, or this field once for each file."
MAX_PAGE_SIZE = 500


class Shape(serializers.Serializer[Any]):
    """The fields of a body or a query. Rules about their values are in the services."""


@extend_schema_field(OpenApiTypes.BINARY)
class Upload(serializers.FileField):
    """A file as it was sent: still packed, and perhaps empty, which its reader says in better words."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_empty_file=True, **options)


class PageQuery(Shape):
    page = serializers.IntegerField(min_value=1, default=1)
    page_size = serializers.IntegerField(min_value=1, max_value=MAX_PAGE_SIZE, default=100)


class SearchQuery(Shape):
    search = serializers.CharField(default="")


class PlaceQuery(Shape):
    phase = serializers.CharField(required=False, help_text="Its slug. Needed only where there is a choice.")
    track = serializers.CharField(required=False, help_text="Its slug. Needed only where there is a choice.")


class Moment(serializers.CharField):
    """Read as text, so that the task's time zone and its spellings of dates apply."""

    def to_representation(self, value: Any) -> str:
        return value.isoformat()
