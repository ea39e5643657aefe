"""Forms for a task's tracks and phases."""

from typing import Any, Literal, get_args, get_origin, get_type_hints

from django import forms

from evalsite.scoring.files.option_files import PARENTS
from evalsite.scoring.labels.labelling import Labelling
from evalsite.task_file.dates import show_moment
from tasks.forms.editing import EditForm
from tasks.forms.fields import (
    CountField,
    ShareField,
    code_field,
    position_field,
    slug_field,
    typed_number_field,
)
from tasks.forms.tasks import technology_choices
from tasks.models import Phase, Task, Team, Track
from tasks.models.tasks import DAILY_QUOTA, MAX_RANKED_RUNS, TOTAL_QUOTA
from tasks.services.common.validation import values_of
from tasks.services.setup.hidden_shares import DEFAULT_SHARE
from tasks.services.setup.phases import extendable_phases

_OPTION = "option_"
PARENTS_FILE = "parents_file"


class NewTrackForm(forms.Form):
    title = forms.CharField(max_length=200)
    slug = slug_field("english")
    technology = forms.ChoiceField(label="What is scored", choices=technology_choices)


class TrackForm(EditForm):
    """A track's settings. Its metrics and options are those of the track's technology."""

    title = forms.CharField(max_length=200)
    ranking_metric = forms.ChoiceField(label="Rank by")
    metrics = forms.MultipleChoiceField(label="Show on the leaderboard", widget=forms.CheckboxSelectMultiple)
    tolerance = typed_number_field(
        help_text="The largest half-width of a reliable score. "
        "By default 0.01, which is one point of a percentage; 0.5 for rates per page; "
        "and 2% of the gold's spread, or of the score, for a loss such as RMSE.",
    )
    validation = forms.ChoiceField(
        choices={
            "rotate": "Score on the whole gold, as other scorers do.",
            "holdout": "Fit the model on four fifths, or on a second gold, and score on the rest.",
        },
        widget=forms.RadioSelect,
    )
    independent = forms.BooleanField(
        label="The sentences are independent",
        required=False,
        help_text="Only if no two come from one document. Otherwise the intervals will be too narrow.",
    )
    labels = code_field(
        4,
        "One a line. Participants see them, and macro averages run over them. "
        "Leave it empty to use the gold's, or write “withheld” to keep those secret.",
    )
    language = forms.CharField(max_length=50, required=False, help_text="Such as “en”.")
    position = position_field()

    def __init__(self, *args: Any, track: Track, **options: Any) -> None:
        super().__init__(*args, **options)
        self.initial = values_of(track, self.base_fields) | {"labels": "\n".join(track.labels)}
        technology = track.load_technology()
        for name in ("ranking_metric", "metrics"):
            self.fields[name].choices = [(each.key, each.title) for each in technology.all_metrics]  # type: ignore[attr-defined]
        kinds = get_type_hints(technology.options_type)
        for name, (default, meaning) in technology.described_options().items():
            if name == "labels" and isinstance(technology, Labelling):
                continue
            field = _option_field(kinds[name], default)
            field.label = name.replace("_", " ").capitalize()
            field.help_text = meaning
            field.initial = track.options.get(name, default)
            self.fields[_OPTION + name] = field
            if name == PARENTS:
                self.fields[PARENTS_FILE] = forms.FileField(
                    required=False,
                    help_text="A table with the columns label and parent. It replaces the parents above.",
                )

    def settings(self) -> dict[str, Any]:
        """What was changed, as `update_track` takes it."""
        changed = self.cleaned_data
        settings = {name: value for name, value in changed.items() if not name.startswith(_OPTION)}
        if len(settings) < len(changed):
            settings["options"] = self.options()
        if "labels" in settings:
            settings["labels"] = settings["labels"].splitlines()
        # The ranking metric stays even if it is no longer ticked.
        settings.setdefault("ranking_metric", self.initial["ranking_metric"])
        return settings

    def options(self) -> dict[str, Any]:
        """One that is left empty takes its default."""
        values = self.stored_values() | self.cleaned_data
        given = {name: value for name, value in values.items() if value not in (None, "")}
        return {name.removeprefix(_OPTION): given[name] for name in given if name.startswith(_OPTION)}


def _option_field(kind: Any, default: object) -> forms.Field:
    if get_origin(kind) is Literal:
        return forms.ChoiceField(choices=[(value, value) for value in get_args(kind)])
    if isinstance(default, bool):
        return forms.BooleanField(required=False)
    if isinstance(default, list | tuple | dict):
        return forms.JSONField(required=False, widget=forms.TextInput)
    return forms.CharField(required=False)


def _moment_field(label: str, *, required: bool = False) -> forms.CharField:
    """A date and time as text, since the services read it in the task's time zone."""
    return forms.CharField(label=label, required=required, widget=forms.TextInput({"type": "datetime-local"}))


class PhaseForm(forms.Form):
    title = forms.CharField(max_length=200)
    opens_at = _moment_field("Opens")
    closes_at = _moment_field("Deadline")
    blind = forms.BooleanField(
        label="Blind",
        required=False,
        help_text="Participants see no score or rank, not even their own, until you publish the results.",
    )
    hidden_share = ShareField(
        label="Hidden share",
        min_value=0,
        required=False,
        help_text="This share of the documents, such as 70%, gives no feedback, and the published results "
        "rank on it. Once teams have submitted, it can only be set to 0.",
    )
    daily_quota = CountField(
        "submissions",
        label="Submissions a day",
        min_value=1,
        initial=DAILY_QUOTA,
        help_text="For each team in each track. Empty is no limit, which lets a team probe the gold.",
    )
    total_quota = CountField("submissions", label="Submissions in all", min_value=1, initial=TOTAL_QUOTA)
    ranked_runs = forms.IntegerField(
        label="Ranked runs for each team",
        min_value=1,
        max_value=MAX_RANKED_RUNS,
        required=False,
        initial=1,
        help_text="With more than one, each system name that a team uses is a run with a row of its own.",
    )

    def __init__(self, *args: Any, task: Task, **options: Any) -> None:
        super().__init__(*args, **options)
        zone = f"In {task.time_zone}."
        self.fields["opens_at"].help_text = f"{zone} Empty means that it is open from the start."
        self.fields["closes_at"].help_text = f"{zone} Empty means that it stays open."

    def clean_ranked_runs(self) -> int:
        return int(self.cleaned_data["ranked_runs"] or 1)


class NewPhaseForm(PhaseForm):
    slug = slug_field("test")
    field_order = ["title", "slug"]

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        share = self.fields["hidden_share"]
        default = f"Empty means {DEFAULT_SHARE} if the phase has a deadline and no phase is blind, or else 0."
        share.help_text = f"{share.help_text} {default}"


class EditPhaseForm(EditForm, PhaseForm):
    """It shows no seconds, which stay as they are unless the time is changed."""

    position = position_field()

    def __init__(self, *args: Any, task: Task, phase: Phase, **options: Any) -> None:
        super().__init__(*args, task=task, initial=values_of(phase, self.base_fields), **options)
        for name in ("opens_at", "closes_at"):
            if moment := self.initial[name]:
                self.initial[name] = f"{moment.astimezone(task.zone):%Y-%m-%dT%H:%M}"

    def clean_hidden_share(self) -> float:
        return self.cleaned_data["hidden_share"] or 0.0


class ExtensionForm(EditForm):
    phase = forms.ChoiceField()
    closes_at = _moment_field("New deadline", required=True)
    reason = forms.CharField(max_length=500, required=False)

    def __init__(self, *args: Any, task: Task, team: Team, **options: Any) -> None:
        super().__init__(*args, **options)
        self.task = task
        self.team = team
        phases = extendable_phases(task)
        self.fields["phase"].choices = list(phases.values_list("slug", "title"))  # type: ignore[attr-defined]
        self.fields["closes_at"].help_text = f"In {task.time_zone}, for all of the phase’s tracks."

    def stored_values(self) -> dict[str, Any]:
        granted = self.team.extensions.order_by("phase").values_list("closes_at", flat=True)
        return {"closes_at": [show_moment(moment, self.task.zone) for moment in granted]}
