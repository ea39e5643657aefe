"""Settings of the REST API."""

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["tasks.api.common.access.BearerToken"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticatedOrReadOnly"],
    "DEFAULT_THROTTLE_CLASSES": ["tasks.api.common.access.RateLimit"],
    "DEFAULT_PARSER_CLASSES": [
        "tasks.api.common.access.BoundedJson",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "tasks.api.common.access.AlwaysJson",
    "DEFAULT_SCHEMA_CLASS": "tasks.api.common.schema.Schema",
    "EXCEPTION_HANDLER": "tasks.api.common.errors.handle",
    "URL_FORMAT_OVERRIDE": None,
}

# A token lasts until it is revoked: one that expired on the night of a deadline would lose a submission.
REST_KNOX = {"AUTH_HEADER_PREFIX": "Bearer", "TOKEN_TTL": None}

SPECTACULAR_SETTINGS = {
    "TITLE": "evalsite",
    "DESCRIPTION": "Send `Authorization: Bearer TOKEN`. Scores are fractions. Every error has one shape.",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    # Choices stay beside their fields, since many fields share a name such as `status`.
    "POSTPROCESSING_HOOKS": [],
}
