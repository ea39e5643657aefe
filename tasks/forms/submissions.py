from collections.abc import Sequence
from typing import Any

from django import forms

from tasks.forms.editing import EditForm
from tasks.forms.fields import SeveralFilesField
from tasks.services.golds.inputs import Opening


class SystemForm(forms.Form):
    """A system's output with what describes it."""

    file = forms.FileField(
        label="System output", help_text="The file itself, or a zip or gzip that holds it."
    )
    name = forms.CharField(
        label="System name", max_length=100, required=False, help_text="By default, the file’s name."
    )
    description = forms.CharField(max_length=2_000, required=False, widget=forms.Textarea({"rows": 2}))
    link = forms.URLField(
        label="Link to a paper or code", max_length=500, required=False, assume_scheme="https"
    )


class SubmitForm(SystemForm):
    # Any text is taken: the service says why a phase is closed.
    place = forms.CharField(label="Submit to", widget=forms.RadioSelect)
    contrastive = forms.BooleanField(
        label="This is a contrastive run",
        required=False,
        help_text="It shows beside the ranking, without a rank. To be ranked, you need another run too.",
    )
    field_order = ["place"]

    def __init__(self, *args: Any, openings: Sequence[Opening], **options: Any) -> None:
        super().__init__(*args, **options)
        places = [
            (f"{each.phase.slug}/{each.track.slug}", f"{each.track} · {each.phase}") for each in openings
        ]
        phases = [each.phase for each in openings]
        if any(each.ranked_runs > 1 for each in phases):
            name = self.fields["name"]
            name.help_text += " A new name is another ranked run. The same name replaces its run."
        whole = [
            (f"{each.slug}/", f"All tracks · {each}")
            for each in dict.fromkeys(phases)
            if phases.count(each) > 1
        ]
        if whole:
            self.fields["file"] = SeveralFilesField(
                label="System output",
                help_text="A zip or a tar, or several files. Each goes to the track that its name tells.",
            )
            self.fields["place"].widget = forms.Select()
            places = whole + places
            if len(set(phases)) == 1:
                self.initial["place"] = places[0][0]
            else:
                places.insert(0, ("", "Choose one"))
        if len(places) == 1:
            # Still sent, so that a form left open past a deadline does not submit to the next phase.
            self.fields["place"].widget = forms.HiddenInput()
            self.initial["place"] = places[0][0]
        self.fields["place"].widget.choices = places

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if "place" in values:
            values["phase"], _, values["track"] = values.pop("place").partition("/")
        if "file" in values and not isinstance(values["file"], tuple):
            values["file"] = (values["file"],)
        return values


class RulingForm(EditForm):
    ruling = forms.ChoiceField(
        widget=forms.RadioSelect,
        choices={
            "hide": "Hide it. Only its team learns why, and their previous entry takes its place.",
            "disqualify": "Disqualify it. The leaderboard lists it with the reason, without a score.",
        },
    )
    reason = forms.CharField(max_length=500)

    def __init__(self, *args: Any, moderation: str, **options: Any) -> None:
        super().__init__(*args, **options)
        self.moderation = moderation

    def stored_values(self) -> dict[str, Any]:
        return {"ruling": self.moderation}
