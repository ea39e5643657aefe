"""How a request gets in: its token, its rate and its body."""

import io
from collections.abc import Iterable, Mapping
from typing import IO, TYPE_CHECKING, Any

from drf_spectacular.contrib.knox_auth_token import KnoxTokenScheme
from knox.auth import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed, ParseError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import JSONParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from evalsite.common import limits
from evalsite.scoring.files.json_files import refuse_deep_json
from evalsite.scoring.files.sources import Source
from tasks.operations.requests.rate_limits import seconds_to_wait

if TYPE_CHECKING:
    from rest_framework.views import APIView


class BearerToken(TokenAuthentication):
    def authenticate_credentials(self, token: bytes) -> Any:
        # knox would pass other bytes on to the decoder and the database.
        if not token.isalnum():
            raise AuthenticationFailed("Invalid token.")
        return super().authenticate_credentials(token)

    def _cleanup_token(self, auth_token: Any) -> bool:
        """knox would look through all of the user's tokens for expired ones, and ours have no expiry."""
        return auth_token.expiry is not None and super()._cleanup_token(auth_token)


class BearerTokenScheme(KnoxTokenScheme):
    target_class = "tasks.api.common.access.BearerToken"
    name = "token"


class RateLimit(BaseThrottle):
    """A view's `rate_scopes` gives some of its methods a stricter limit."""

    def allow_request(self, request: Request, view: "APIView") -> bool:
        scope = getattr(view, "rate_scopes", {}).get(request.method, "api")
        self.seconds = seconds_to_wait(scope, request)
        return not self.seconds

    def wait(self) -> float:
        return self.seconds


class BoundedJson(JSONParser):
    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> dict[str, Any]:
        body = stream.read(limits.MAX_JSON_BYTES + 1)
        if len(body) > limits.MAX_JSON_BYTES:
            raise ParseError(f"The JSON is larger than {limits.MAX_JSON_BYTES // limits.MEGABYTE} MB.")
        refuse_deep_json(Source("request", body))
        return super().parse(io.BytesIO(body), media_type, {"encoding": "utf-8"})


class AlwaysJson(DefaultContentNegotiation):
    """Downloads have their own types, so no Accept header is refused."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type
