"""The fields and the queries that several endpoints take."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from evalsite.common.errors import InputError
from evalsite.common.user_values import read_fraction, read_whole_count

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


class TypedNumber(serializers.FloatField):
    """Text such as 100k or 91.2% is passed on as it is, to be read by the rule for what it measures."""

    def to_internal_value(self, data: Any) -> Any:
        return data if isinstance(data, str) else super().to_internal_value(data)


class Share(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        if isinstance(data, str):
            with _as_invalid():
                data = round(read_fraction(data, "share"), 10)
        return super().to_internal_value(data)


class Quota(serializers.IntegerField):
    def to_internal_value(self, data: Any) -> int:
        if isinstance(data, str):
            with _as_invalid():
                data = read_whole_count(data, "submissions")
        return super().to_internal_value(data)


@contextmanager
def _as_invalid() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise serializers.ValidationError(str(error)) from None


class Moment(serializers.CharField):
    """Read as text, so that the task's time zone and its spellings of dates apply."""

    def to_representation(self, value: Any) -> str:
        return value.isoformat()
