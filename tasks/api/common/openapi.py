"""Serves the OpenAPI schema."""

from functools import cache
from typing import Any

from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView


class OpenApiView(APIView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> Response:
        """This description of the API."""
        return Response(_schema())


@cache
def _schema() -> dict[str, Any]:
    """Made once: it is slow, and any visitor may ask for it."""
    return SchemaGenerator().get_schema(public=True)
