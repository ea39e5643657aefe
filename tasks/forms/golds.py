"""Forms that add a gold, correct one, and give it an input."""

from typing import Any

from django import forms

from tasks.forms.editing import EditForm
from tasks.forms.fields import SeveralFilesField, gold_reason_field
from tasks.models import GoldVersion, Leaderboard, Track


class GoldForm(forms.Form):
    gold = forms.FileField(label="Gold file")
    input = forms.FileField(
        label="Input for participants",
        required=False,
        help_text="Needed where the gold does not hold the text, as in translation and classification.",
    )
    documents = forms.FileField(
        label="Documents file",
        required=False,
        help_text="Where the gold marks no documents: a line for each sentence, with its document’s id, "
        "or a domain, a tab and the id. It narrows the intervals.",
    )
    references = SeveralFilesField(label="Further references", required=False)
    modelling_gold = forms.FileField(
        label="Second gold, to fit the model on",
        required=False,
        help_text="Its sentences come first in the input.",
    )

    def __init__(self, *args: Any, track: Track, **options: Any) -> None:
        super().__init__(*args, **options)
        if track.technology != "translation":
            del self.fields["references"]
        if track.validation != Track.Validation.HOLDOUT:
            del self.fields["modelling_gold"]


class CorrectionForm(EditForm, GoldForm):
    reason = gold_reason_field("What changed")
    keep_side_files = forms.BooleanField(
        label="Keep the other files that are not replaced here", required=False, initial=True
    )
    allow_invalid = forms.BooleanField(
        label="Allow submissions to become invalid",
        required=False,
        help_text="Only if the text itself has changed. Otherwise a gold that they do not fit is refused.",
    )
    everywhere = forms.NullBooleanField(
        label="Where this gold is shared",
        widget=forms.RadioSelect(
            choices=[
                ("", "Mend all if this is a correction, and only this one if it is another test set."),
                ("true", "Replace it in all of them."),
                ("false", "Replace it here alone."),
            ]
        ),
        initial="",
    )

    def __init__(self, *args: Any, latest: GoldVersion, sharing: list[Leaderboard], **options: Any) -> None:
        super().__init__(*args, **options)
        self.latest = latest
        _name_sharing(self, sharing)

    def stored_values(self) -> dict[str, Any]:
        return {"gold": str(self.latest)}


class InputForm(forms.Form):
    input = forms.FileField(label="Input for participants", help_text="The test text, without its answers.")
    everywhere = forms.BooleanField(
        label="Also wherever the same gold has the same input", required=False, initial=True
    )

    def __init__(self, *args: Any, sharing: list[Leaderboard], **options: Any) -> None:
        super().__init__(*args, **options)
        _name_sharing(self, sharing)


def _name_sharing(form: forms.Form, sharing: list[Leaderboard]) -> None:
    """The field `everywhere` is asked only where other leaderboards have the same gold."""
    if sharing:
        form.fields["everywhere"].help_text = f"It is also the gold of {'; '.join(map(str, sharing))}."
    else:
        del form.fields["everywhere"]
