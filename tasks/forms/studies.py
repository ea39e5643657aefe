"""Forms that start a study, plan a test set, and apply a model."""

from collections.abc import Sequence
from typing import Any

from django import forms

from evalsite.common.user_values import read_variables
from evalsite.reliability.portable.linear import LinearModel, describe
from evalsite.reliability.portable.saved import AnyModel
from evalsite.scoring.technologies.registry import load_technology
from tasks.models import Leaderboard
from tasks.models.studies import MAX_STATEMENT


def _statement(label: str, example: str) -> forms.CharField:
    widget = forms.Textarea({"rows": 2})
    return forms.CharField(
        label=label, required=False, max_length=MAX_STATEMENT, widget=widget, help_text=example
    )


def _figure(label: str, help_text: str = "") -> forms.FloatField:
    return forms.FloatField(label=label, required=False, help_text=help_text)


class MetricForm(forms.Form):
    """For one leaderboard, and one of its metrics."""

    metric = forms.ChoiceField(required=False)

    def __init__(self, *data: Any, board: Leaderboard, **options: Any) -> None:
        super().__init__(*data, **options)
        technology = load_technology(board.gold.technology, board.gold.options)
        keys = dict.fromkeys([board.gold.ranking_metric, *board.gold.metrics])
        self.fields["metric"] = forms.ChoiceField(
            required=False, choices=[(key, technology.metric(key).title) for key in keys]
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
    tokens = forms.IntegerField(label="Size in tokens", required=False, help_text="By default the gold's.")


class ModelForm(forms.Form):
    """A score and a size to apply a model to."""

    score = forms.FloatField(help_text="As a fraction, such as 0.91, or as a rate for each page.")
    tokens = _figure("Size in tokens", "Leave it empty to ask only what size is needed.")
    targets = _figure(
        "Targets", "Such as the number of entities. By default, as dense as in the model's corpus."
    )
    documents = _figure("Documents")
    tolerance = _figure("Tolerance", "The half-width to reach. Each metric has a default: 0.01 for F1.")

    def variables(self) -> dict[str, float]:
        return {}


class LibraryModelForm(ModelForm):
    """With only the fields that this model takes."""

    def __init__(self, *data: Any, model: AnyModel, **options: Any) -> None:
        super().__init__(*data, **options)
        self._inputs: Sequence[str] = ()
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
        return {name: self.cleaned_data[name] for name in self._inputs if self.cleaned_data[name] is not None}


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
