"""The model library, and the form that applies one of its models or a saved one."""

from django.contrib.auth.decorators import login_required
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils.safestring import mark_safe

from evalsite.common.errors import InputError
from evalsite.reliability.planning.from_model import plan_for_query
from evalsite.reliability.portable.linear import SIZE
from evalsite.reliability.portable.loading import read_model
from evalsite.reliability.portable.saved import AnyModel, SavedModel
from evalsite.reliability.study.report import plan_html
from evalsite.reports.scores import ShownScore
from evalsite.reports.tables import shown
from evalsite.scoring.files.sources import Source
from tasks.attachments import attachment
from tasks.forms.studies import LibraryModelForm, ModelForm, SavedModelForm
from tasks.services.common.errors import NotFound
from tasks.services.files import stored_files
from tasks.services.studies.library import library_entry, library_models
from tasks.views.errors import errors_on
from tasks.views.requests import bind, limit_rate


def library(request: HttpRequest) -> HttpResponse:
    entries = library_models()
    from_tasks = [entry for entry in entries if entry.task]
    published = [entry for entry in entries if not entry.task]
    return render(request, "studies/library.html", {"from_tasks": from_tasks, "published": published})


def library_model(request: HttpRequest, name: str) -> HttpResponse:
    entry = library_entry(name)
    form = LibraryModelForm(request.GET if "score" in request.GET else None, model=entry.model)
    context: dict[str, object] = {"entry": entry, "form": form}
    if form.is_valid():
        with errors_on(form):
            context |= _apply(entry.model, form)
    return render(request, "studies/model.html", context)


def library_file(request: HttpRequest, name: str) -> FileResponse:
    entry = library_entry(name)
    if not isinstance(entry.model, SavedModel):
        raise NotFound(f"This model comes with evalsite, under the name {entry.name}.")
    return attachment(Source(f"{entry.name}.json", entry.model.to_json()))


@login_required
def saved_model(request: HttpRequest) -> HttpResponse:
    form = bind(SavedModelForm, request)
    context: dict[str, object] = {"form": form}
    if form.is_valid():
        limit_rate("format_check", request)
        with errors_on(form):
            context |= _apply(read_model(stored_files.as_source(form.cleaned_data["file"])), form)
    return render(request, "studies/saved.html", context)


def _apply(model: AnyModel, form: ModelForm) -> dict[str, object]:
    """An interval where the form gives a size, and a plan where the model can make one."""
    sizes = {name: form.cleaned_data.get(name) for name in ("tokens", "targets", "documents", "tolerance")}
    query = model.read_query(form.cleaned_data["score"], variables=form.variables(), **sizes)
    found: dict[str, object] = {}
    if query.tokens or query.targets or SIZE in form.fields or SIZE in query.variables:
        prediction = model.predict(query)
        found["metric_title"] = model.metric_title
        found["prediction"] = ShownScore.of(prediction.to_dict(), model.scale)
        found["half_width"] = shown(prediction.half_width, "width", model.scale)
        found["notes"] = prediction.warnings
    try:
        plan = plan_for_query(model, query)
    except InputError:
        if not found:
            raise
        return found
    return {"plan": mark_safe(plan_html(plan)), "notes": plan.notes} | found


urlpatterns = [
    path("models/", library, name="library"),
    path("models/saved/", saved_model, name="saved-model"),
    path("models/<slug:name>/", library_model, name="library-model"),
    path("models/<slug:name>/model.json", library_file, name="library-file"),
]
