from django.urls import include, path

from tasks.views.organise import (
    announcements,
    content,
    creating,
    golds,
    people,
    results,
    scorers,
    structure,
    task,
)

_of_one_task = [
    *task.urlpatterns,
    *structure.urlpatterns,
    *golds.urlpatterns,
    *content.urlpatterns,
    *announcements.urlpatterns,
    *people.urlpatterns,
    *results.urlpatterns,
    *scorers.urlpatterns,
]
urlpatterns = [*creating.urlpatterns, path("tasks/<slug:slug>/organise/", include(_of_one_task))]
