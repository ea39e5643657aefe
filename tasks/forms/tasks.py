"""Forms that create a task and change its settings and content. The services hold the rules."""

from typing import Any

from django import forms

from evalsite.scoring.scorers.description import TECHNOLOGY as OWN_SCORER
from evalsite.scoring.technologies.registry import load_technology, technology_keys
from evalsite.scoring.technology import Technology
from evalsite.task_file import values
from tasks.forms.editing import EditForm
from tasks.forms.fields import (
    MappingField,
    SeveralFilesField,
    code_field,
    gold_reason_field,
    position_field,
    slug_field,
)
from tasks.models import Task

MARKDOWN = "In Markdown: headings, lists, links, tables and code."


def technologies() -> list[Technology[Any]]:
    return [load_technology(key) for key in (*technology_keys(), OWN_SCORER)]


def technology_choices() -> list[tuple[str, str]]:
    return [("", "Choose one"), *((each.key, each.title) for each in technologies())]


class NewTaskForm(forms.Form):
    title = forms.CharField(max_length=200)
    slug = slug_field("wnut17")
    technology = forms.ChoiceField(label="What is scored", choices=technology_choices, required=False)
    gold = forms.FileField(
        label="Gold file",
        required=False,
        help_text="It stays hidden. With it the task gets one track and one open phase; "
        "leave it out to lay out several yourself.",
    )

    def clean(self) -> None:
        if self.cleaned_data.get("gold") and not self.cleaned_data.get("technology"):
            self.add_error("technology", "Say what the gold file holds.")


class TaskFileForm(forms.Form):
    uploads = SeveralFilesField(
        label="task.yaml and its files", help_text="Choose them all at once, or one zip of their folder."
    )


class UpdateFileForm(TaskFileForm):
    prefer = forms.TypedChoiceField(
        label="Where the file would undo a change made on the site",
        choices={
            "": "Change nothing, and tell me.",
            "task": "Prefer the task: keep that change, and apply the rest.",
            "file": "Prefer the file: undo that change.",
        },
        widget=forms.RadioSelect,
        required=False,
        initial="",
        empty_value=None,
    )
    reason = gold_reason_field("Why a gold changes")


class ImportForm(forms.Form):
    archive = forms.FileField(help_text="The zip from “Export the whole task” on any evalsite.")
    slug = forms.SlugField(
        label="New short name", max_length=50, required=False, help_text="By default, the one it had."
    )


class SettingsForm(EditForm):
    title = forms.CharField(max_length=200)
    summary = forms.CharField(
        required=False, widget=forms.Textarea({"rows": 3}), help_text="A few sentences, shown first."
    )
    time_zone = forms.CharField(
        help_text="For deadlines and daily quotas: AoE (Anywhere on Earth), UTC, or a name such as "
        "Europe/Berlin. Changing it moves no deadline, so set it before the phases."
    )
    registration = forms.ChoiceField(choices=Task.Registration, widget=forms.RadioSelect)
    max_team_size = forms.IntegerField(label="Largest team", min_value=1, required=False)
    overall_ranking = forms.BooleanField(
        label="Also rank teams across tracks",
        required=False,
        help_text="By the mean of each track’s ranking metric.",
    )
    overall_weights = MappingField(
        values.weights,
        label="Weights of tracks",
        help_text="One on each line, as in “ha: 2”. Any other track weighs 1, and 0 leaves a track out.",
    )
    overall_subsets = MappingField(
        values.named_lists,
        label="Subsets of tracks",
        help_text="One on each line, as in “zero-shot: or, ti”. Each gets an overall ranking of its own.",
    )
    missing_track = forms.TypedChoiceField(
        label="Where a team lacks a track",
        choices=Task.MissingTrack,
        widget=forms.RadioSelect,
        required=False,
        empty_value=Task.MissingTrack.UNRANKED.value,
    )
    submission_pattern = forms.CharField(
        label="Names of the files in an upload",
        max_length=200,
        required=False,
        help_text="Such as pred_{track}.tsv. Without it, a file goes to the track whose slug is in its name.",
    )
    contact = forms.EmailField(
        label="Contact address", required=False, help_text="Everyone can read it on the task’s page."
    )
    terms = code_field(8, f"Participants accept them before they get the input. {MARKDOWN}")


class PageForm(forms.Form):
    title = forms.CharField(max_length=200)
    text = code_field(18, f"{MARKDOWN} To show an image, add it as a download and write ![](logo.png).")


class NewPageForm(PageForm):
    slug = slug_field("data")
    field_order = ["title", "slug"]


class EditPageForm(EditForm, PageForm):
    position = position_field()


class AnnouncementForm(forms.Form):
    title = forms.CharField(max_length=200)
    text = forms.CharField(
        max_length=10_000, required=False, widget=forms.Textarea({"rows": 6}), help_text=MARKDOWN
    )


class DownloadForm(forms.Form):
    file = forms.FileField(
        help_text="Anyone who can see the task can download it. It replaces a file of the same name."
    )
    description = forms.CharField(max_length=500, required=False)


class DisqualifyForm(EditForm):
    reason = forms.CharField(max_length=500)

    def stored_values(self) -> dict[str, Any]:
        """A team that was reinstated meanwhile has no reason to keep."""
        if self.is_bound and not self.initial["reason"]:
            return {}
        return super().stored_values()
