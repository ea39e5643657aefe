"""The OpenAPI schema: every operation lists the errors that it may give."""

from typing import Any

import msgspec
from drf_spectacular.extensions import OpenApiSerializerExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import ComponentIdentity, ResolvedComponent
from drf_spectacular.utils import Direction, OpenApiResponse

from tasks.api.common.errors import Error

ERRORS = {
    "400": "Bad input. `problems` gives each cause and its fix.",
    "401": "The token is missing or not valid.",
    "403": "This user may not do that.",
    "404": "It does not exist, or is not this user's to see.",
    "409": "It does not fit how things now stand.",
    "413": "The request is too large.",
    "415": "The body's type is not one that this endpoint reads.",
    "429": "A quota or a rate limit is spent. See Retry-After.",
    "503": "The database or the storage is not available. Send the request again.",
}


class Schema(AutoSchema):
    def get_operation_id(self) -> str:
        return f"{type(self.view).__name__.removesuffix('View')}_{self.method.lower()}"

    def get_tags(self) -> list[str]:
        return [type(self.view).__module__.rpartition(".")[2]]

    def _get_response_bodies(self, direction: Direction = "response") -> dict[str, Any]:
        errors = {
            status: self._get_response_for_code(OpenApiResponse(Error, text), status)
            for status, text in ERRORS.items()
        }
        return errors | super()._get_response_bodies(direction)


class StructSchema(OpenApiSerializerExtension):
    """Services return msgspec structures, which describe themselves: no serializer repeats their fields."""

    target_class = "msgspec.Struct"
    match_subclasses = True

    def get_name(self, auto_schema: AutoSchema, direction: Direction) -> str:
        return self.target.__name__

    def get_identity(self, auto_schema: AutoSchema, direction: Direction) -> ComponentIdentity:
        return ComponentIdentity(self.target.__name__)

    def map_serializer(self, auto_schema: AutoSchema, direction: Direction) -> dict[str, Any]:
        _, schemas = msgspec.json.schema_components([self.target], ref_template="#/components/schemas/{name}")
        own = schemas.pop(self.target.__name__)
        for name, schema in schemas.items():
            auto_schema.registry.register_on_missing(
                ResolvedComponent(name, ResolvedComponent.SCHEMA, schema, ComponentIdentity(name))
            )
        return own
