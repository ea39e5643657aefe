from django.urls import path
from django.views.generic import TemplateView

from tasks.views import operator, overview
from tasks.views.comparisons import boards
from tasks.views.leaderboards import exports, head_to_head, matrix, pages
from tasks.views.organise import urls as organise_urls
from tasks.views.people import accounts, teams
from tasks.views.studies import library, task_studies
from tasks.views.submissions import changes, details, diagnosis, history, submit, uploads

urlpatterns = [
    *pages.urlpatterns,
    *matrix.urlpatterns,
    *overview.urlpatterns,
    *submit.urlpatterns,
    *details.urlpatterns,
    *uploads.urlpatterns,
    *changes.urlpatterns,
    *history.urlpatterns,
    *diagnosis.urlpatterns,
    *exports.urlpatterns,
    *teams.urlpatterns,
    *organise_urls.urlpatterns,
    *accounts.urlpatterns,
    *task_studies.urlpatterns,
    *library.urlpatterns,
    *boards.urlpatterns,
    *head_to_head.urlpatterns,
    *operator.urlpatterns,
    path("intervals/", TemplateView.as_view(template_name="intervals.html"), name="intervals"),
]
