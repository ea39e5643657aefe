"""The forms of comparison boards and of the head-to-head page."""

from collections.abc import Sequence
from copy import copy
from typing import Any

from django import forms

from evalsite.scoring.technologies.registry import technology_keys
from evalsite.scoring.technology import Technology
from tasks.forms.editing import EditForm
from tasks.services.comparisons.head_to_head import MAX_ID
from tasks.services.studies.library import library_models

Choices = Sequence[tuple[Any, Any]]


def _technology_choices() -> Choices:
    return [(key, key) for key in technology_keys()]


class NewBoardForm(forms.Form):
    title = forms.CharField(max_length=200, help_text="Such as “Taggers for Afrikaans”.")


class BoardSettingsForm(EditForm, NewBoardForm):
    metric = forms.ChoiceField()
    same_population = forms.BooleanField(
        required=False,
        label="All the corpora are samples of one population",
        help_text="Only if they were drawn at random from the same text, as two halves of one corpus are. "
        "Otherwise a harder corpus passes for a worse system.",
    )

    def __init__(self, *args: Any, technology: Technology[Any] | None, **options: Any) -> None:
        super().__init__(*args, **options)
        if technology:
            choices = [(metric.key, metric.title) for metric in technology.all_metrics]
            self.fields["metric"] = forms.ChoiceField(choices=choices)
        else:
            del self.fields["metric"]


class CardForm(forms.Form):
    file = forms.FileField(label="Card", allow_empty_file=True)


class ReportedTableForm(forms.Form):
    file = forms.FileField(label="Table", allow_empty_file=True)
    technology = forms.ChoiceField(choices=_technology_choices, help_text="For rows that name none.")

    def __init__(self, *args: Any, technology: Technology[Any] | None, **options: Any) -> None:
        super().__init__(*args, **options)
        # A board's first score fixes its technology.
        if technology:
            del self.fields["technology"]


class ReportedForm(forms.Form):
    """A score from a paper. Its numbers are text, and are read as those of a table are."""

    system = forms.CharField(max_length=200)
    technology = forms.ChoiceField(choices=_technology_choices)
    metric = forms.CharField(
        required=False, help_text="Its key, such as f1 or bleu. By default, the one that ranks."
    )
    score = forms.CharField(help_text="Such as 91.2 or 0.912.")
    targets = forms.CharField(
        required=False,
        help_text="The test set's size, in what the metric counts: entities, tagged tokens, errors, rows, "
        "segments or pages. With several corpora, their names are enough.",
    )
    documents = forms.CharField(required=False, help_text="Their number makes the interval closer.")
    tokens = forms.CharField(required=False, help_text="Without that size, give the tokens and a density.")
    density = forms.CharField(
        required=False, help_text="Such as 12%, where 12 tokens in 100 start an entity."
    )
    corpus = forms.CharField(
        required=False, help_text="Scores with the same corpus name are taken to share it."
    )
    language = forms.CharField(required=False, help_text="A code, such as en or de-en.")
    options = forms.CharField(
        required=False, help_text="If not the defaults, as in tokenize=zh. Translation needs nrefs=1 or more."
    )
    borrow = forms.ChoiceField(required=False)

    def __init__(self, *args: Any, technology: Technology[Any] | None, **options: Any) -> None:
        super().__init__(*args, **options)
        if technology:
            del self.fields["technology"], self.fields["metric"]
        models = [
            (entry.name, f"{entry.title} (of an earlier gold)" if entry.outdated else entry.title)
            for entry in library_models()
            if entry.offered and (not technology or entry.technology == technology.key)
        ]
        self.fields["borrow"] = forms.ChoiceField(
            required=False,
            label="Borrow the interval from",
            choices=[("", "What was measured on other corpora"), *models],
            help_text="Choose a model of the library only if its corpus is like this one.",
        )


class ItemForm(EditForm):
    """The fields that this score's kind has, and the lists that join it to other scores."""

    def __init__(self, *args: Any, systems: Choices, corpora: Choices, **options: Any) -> None:
        super().__init__(*args, **options)
        for name, field in ReportedForm.base_fields.items():
            if name in self.initial and name not in ("technology", "metric", "borrow"):
                self.fields[name] = copy(field)
        for name, noun, choices in (("same_system", "system", systems), ("same_corpus", "corpus", corpora)):
            self.fields[name] = forms.TypedChoiceField(
                required=False,
                coerce=int,
                empty_value=None,
                label=f"The same {noun} as",
                choices=[("", "No other"), *choices],
                help_text=f"It holds for every score of this {noun}.",
            )


class ResultsForm(forms.Form):
    def __init__(self, *args: Any, choices: Choices, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["submissions"] = forms.TypedMultipleChoiceField(
            label="Results", choices=choices, coerce=int, widget=forms.CheckboxSelectMultiple
        )


class NewerResultForm(forms.Form):
    submission = forms.IntegerField(min_value=1, max_value=MAX_ID)


class HeadToHeadQuery(forms.Form):
    a = forms.IntegerField(required=False, min_value=1, max_value=MAX_ID)
    b = forms.IntegerField(required=False, min_value=1, max_value=MAX_ID)
    metric = forms.CharField(required=False)
    phase = forms.CharField(required=False)
    track = forms.CharField(required=False)
