from django.urls import path, re_path

from tasks.api import (
    accounts,
    announcements,
    boards,
    content,
    exports,
    head_to_head,
    inputs,
    leaderboards,
    overall,
    phases,
    scorers,
    studies,
    submissions,
    tasks,
    teams,
    tracks,
    uploads,
)
from tasks.api.errors import no_such_endpoint
from tasks.api.openapi import OpenApiView

app_name = "api"
_MODULES = (
    submissions,
    uploads,
    leaderboards,
    overall,
    inputs,
    tasks,
    tracks,
    phases,
    content,
    announcements,
    exports,
    teams,
    accounts,
    studies,
    head_to_head,
    boards,
    scorers,
)
urlpatterns = [
    *(pattern for module in _MODULES for pattern in module.urlpatterns),
    path("schema/", OpenApiView.as_view(), name="schema"),
    re_path("", no_such_endpoint, name="unknown"),
]
