from django.urls import path, re_path

from tasks.api.common.errors import no_such_endpoint
from tasks.api.common.openapi import OpenApiView
from tasks.api.organising import announcements, content, exports, phases, scorers, tasks, tracks
from tasks.api.results import boards, head_to_head, leaderboards
from tasks.api.studies import library, studies
from tasks.api.taking_part import accounts, inputs, submissions, teams, uploads

app_name = "api"
urlpatterns = [
    *submissions.urlpatterns,
    *uploads.urlpatterns,
    *leaderboards.urlpatterns,
    *inputs.urlpatterns,
    *tasks.urlpatterns,
    *tracks.urlpatterns,
    *phases.urlpatterns,
    *content.urlpatterns,
    *announcements.urlpatterns,
    *exports.urlpatterns,
    *teams.urlpatterns,
    *accounts.urlpatterns,
    *studies.urlpatterns,
    *library.urlpatterns,
    *head_to_head.urlpatterns,
    *boards.urlpatterns,
    *scorers.urlpatterns,
    path("schema/", OpenApiView.as_view(), name="schema"),
    re_path("", no_such_endpoint, name="unknown"),
]
