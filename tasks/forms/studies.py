"""Forms that start a study, plan a test set, and apply a model."""

from collections.abc import Sequence
from typing import Any

from django import forms

from evalsite.common.user_values import read_fraction, read_variables
from evalsite.reliability.portable.linear import LinearModel, describe
from evalsite.reliability.portable.saved import AnyModel
from tasks.forms.fields import typed_number_field
from tasks.models import Leaderboard
from tasks.models.studies import MAX_STATEMENT


def _statement(label: str, example: str) -> forms.CharField:
    widget = forms.Textarea({"rows": 2})
    return forms.CharField(
        label=label, required=False, max_length=MAX_STATEMENT, widget=widget, help_text=example
    )


def _figure(label: str, help_text: str = "") -> forms.CharField:
    return typed_number_field(label=label, help_text=help_text)


class MetricForm(forms.Form):
    """A choice of one of a leaderboard's metrics."""

    metric = forms.ChoiceField(required=False)

    def __init__(self, *data: Any, leaderboard: Leaderboard, **options: Any) -> None:
        super().__init__(*data, **options)
        self.technology = leaderboard.gold.load_technology()
        keys = dict.fromkeys([leaderboard.gold.ranking_metric, *leaderboard.gold.metrics])
        self.fields["metric"] = forms.ChoiceField(
            required=False, choices=[(key, self.technology.metric(key).title) for key in keys]
        )


class StudyForm(MetricForm):
    method = forms.ChoiceField(
        widget=forms.RadioSelect,
        initial="default",
        choices=[
            ("default", "Default: the model behind the leaderboard's intervals"),
            ("classic", "Classic: the procedure of Eiselen (2013), with its coverage beside the default's"),
        ],
    )
    purpose = _statement("Purpose", "What the evaluation is for. Participants read these three statements.")
    evaluation_type = _statement("Type of evaluation", "Such as progress, adequacy or diagnostic.")
    procedure = _statement("Method of evaluation", "Such as how the data was chosen and annotated.")


class TaskPlanForm(MetricForm):
    tolerance = _figure("Tolerance", "The half-width to reach; 0.01 is one point. By default the task's.")

    def __init__(self, *data: Any, **options: Any) -> None:
        super().__init__(*data, **options)
        noun = self.technology.size_noun
        example = "Such as 100k. By default the gold's."
        self.fields["tokens"] = _figure(f"Size in {noun}", example)


class ModelForm(forms.Form):
    """A score and a size to apply a model to."""

    score = typed_number_field(required=True, help_text="Such as 91.2 or 0.912, or a rate for each page.")
    tokens = _figure(
        "Size in the model’s tokens, rows or queries",
        "Such as 100k. Leave it empty to ask only what size is needed.",
    )
    targets = _figure(
        "Targets", "Such as the number of entities. By default, as dense as in the model's corpus."
    )
    documents = _figure("Documents")
    tolerance = _figure("Tolerance", "The half-width to reach. Each metric has a default: 0.01 for F1.")

    def variables(self) -> dict[str, float]:
        return {}


class LibraryModelForm(ModelForm):
    """The form of a library model, with only the fields that this model takes."""

    def __init__(self, *data: Any, model: AnyModel, **options: Any) -> None:
        super().__init__(*data, **options)
        self._inputs: Sequence[str] = ()
        self.fields["tokens"].label = f"Size in {model.size_noun}"
        if isinstance(model, LinearModel):
            self._inputs = model.inputs
            del self.fields["targets"], self.fields["documents"]
            if model.token_range is None:
                del self.fields["tokens"]
            for name in model.inputs:
                label, _, meaning = describe(name).partition(": ")
                known = "The model was checked on {:.4g} to {:.4g}.".format(*model.ranges[name])
                self.fields[name] = _figure(label, f"{meaning.capitalize()}. {known}" if meaning else known)

    def variables(self) -> dict[str, float]:
        given = [name for name in self._inputs if self.cleaned_data[name]]
        return {name: read_fraction(self.cleaned_data[name], f"variable {name}") for name in given}


class SavedModelForm(ModelForm):
    field_order = ["file"]

    file = forms.FileField(label="Saved model", help_text="A study's model.json. It is not kept.")
    more = forms.CharField(
        label="Further variables",
        required=False,
        max_length=500,
        help_text="For a classic model: ttr=0.3 tags=4",
    )

    def variables(self) -> dict[str, float]:
        return read_variables(self.cleaned_data["more"])
