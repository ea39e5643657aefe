"""Forms for a task's tracks, phases and golds."""

from datetime import datetime
from typing import Any, Literal, get_args, get_origin, get_type_hints

from django import forms

from evalsite.scoring.files.option_files import PARENTS
from evalsite.scoring.labels.task_labels import Labelling
from evalsite.scoring.technologies.registry import load_technology
from evalsite.task_file.dates import show_moment
from tasks.forms.editing import EditForm
from tasks.forms.files import SeveralFilesField
from tasks.forms.tasks import position_field, slug_field, technology_choices
from tasks.models import GoldVersion, Leaderboard, Phase, Task, Team, Track
from tasks.models.tasks import DAILY_QUOTA, MAX_RANKED_RUNS, TOTAL_QUOTA
from tasks.services.setup.hidden_shares import DEFAULT_SHARE

_OPTION = "option_"
PARENTS_FILE = "parents_file"


class NewTrackForm(forms.Form):
    title = forms.CharField(max_length=200)
    slug = slug_field("english")
    technology = forms.ChoiceField(label="What is scored", choices=technology_choices)


class TrackForm(EditForm):
    """Its metrics and options are those of the track's technology."""

    title = forms.CharField(max_length=200)
    ranking_metric = forms.ChoiceField(label="Rank by")
    metrics = forms.MultipleChoiceField(label="Show on the leaderboard", widget=forms.CheckboxSelectMultiple)
    tolerance = forms.FloatField(
        required=False,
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
    labels = forms.CharField(
        label="Labels",
        required=False,
        widget=forms.Textarea({"rows": 4, "class": "code"}),
        help_text="One a line. Participants see them, and macro averages run over them. "
        "Leave it empty to use the gold's, or write “withheld” to keep those secret.",
    )
    language = forms.CharField(max_length=50, required=False, help_text="Such as “en”.")
    position = position_field()

    def __init__(self, *args: Any, track: Track, **options: Any) -> None:
        super().__init__(*args, **options)
        self.initial = {name: getattr(track, name) for name in self.base_fields} | {
            "labels": "\n".join(track.labels)
        }
        technology = load_technology(track.technology, track.options)
        for name in ("ranking_metric", "metrics"):
            self.fields[name].choices = [(each.key, each.title) for each in technology.all_metrics]  # type: ignore[attr-defined]
        kinds = get_type_hints(technology.options_type)
        for name, (default, meaning) in technology.described_options().items():
            if name == "labels" and isinstance(technology, Labelling):
                continue
            field = self.fields[_OPTION + name] = _option_field(kinds[name], default)
            field.label, field.help_text = name.replace("_", " ").capitalize(), meaning
            field.initial = track.options.get(name, default)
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
    """As text, since the services read it in the task's time zone."""
    return forms.CharField(label=label, required=required, widget=forms.TextInput({"type": "datetime-local"}))


class PhaseForm(forms.Form):
    title = forms.CharField(max_length=200)
    slug = slug_field("test")
    opens_at = _moment_field("Opens")
    closes_at = _moment_field("Deadline")
    blind = forms.BooleanField(
        label="Blind",
        required=False,
        help_text="Participants see no score or rank, not even their own, until you publish the results.",
    )
    hidden_share = forms.FloatField(
        label="Hidden share",
        min_value=0,
        required=False,
        help_text="This share of the documents, such as 0.7, gives no feedback, and the published results "
        "rank on it. Once teams have submitted, it can only be set to 0.",
    )
    daily_quota = forms.IntegerField(
        label="Submissions a day",
        min_value=1,
        required=False,
        initial=DAILY_QUOTA,
        help_text="For each team in each track. Empty is no limit, which lets a team probe the gold.",
    )
    total_quota = forms.IntegerField(
        label="Submissions in all", min_value=1, required=False, initial=TOTAL_QUOTA
    )
    ranked_runs = forms.IntegerField(
        label="Ranked runs for each team",
        min_value=1,
        max_value=MAX_RANKED_RUNS,
        required=False,
        initial=1,
        help_text="With more than one, each system name that a team uses is a run with a row of its own.",
    )
    position = position_field()

    def __init__(self, *args: Any, task: Task, phase: Phase | None = None, **options: Any) -> None:
        super().__init__(*args, **options)
        del self.fields["slug" if phase else "position"]
        self.fields[
            "opens_at"
        ].help_text = f"In {task.time_zone}. Empty means that it is open from the start."
        self.fields["closes_at"].help_text = f"In {task.time_zone}. Empty means that it stays open."
        self.is_new = phase is None
        if self.is_new:
            self.fields[
                "hidden_share"
            ].help_text += (
                f" Empty means {DEFAULT_SHARE} if the phase has a deadline and no phase is blind, or else 0."
            )
        for name in self.base_fields.keys() & self.fields.keys() if phase else ():
            value = getattr(phase, name)
            self.initial[name] = (
                f"{value.astimezone(task.zone):%Y-%m-%dT%H:%M}" if isinstance(value, datetime) else value
            )

    def clean_ranked_runs(self) -> int:
        return int(self.cleaned_data["ranked_runs"] or 1)


class EditPhaseForm(EditForm, PhaseForm):
    """It shows no seconds, which stay as they are unless the time is changed."""

    def clean_hidden_share(self) -> float | None:
        """Empty is the default for a new phase, and 0 for one that exists."""
        share: float | None = self.cleaned_data["hidden_share"]
        return share if self.is_new else share or 0.0


class ExtensionForm(EditForm):
    phase = forms.ChoiceField()
    closes_at = _moment_field("New deadline", required=True)
    reason = forms.CharField(max_length=500, required=False)

    def __init__(self, *args: Any, task: Task, team: Team, **options: Any) -> None:
        super().__init__(*args, **options)
        self.task = task
        self.team = team
        phases = task.phases.filter(closes_at__isnull=False, results_published_at=None)
        self.fields["phase"].choices = list(phases.values_list("slug", "title"))  # type: ignore[attr-defined]
        self.fields["closes_at"].help_text = f"In {task.time_zone}, for all of the phase’s tracks."

    def stored_values(self) -> dict[str, Any]:
        granted = self.team.extensions.order_by("phase").values_list("closes_at", flat=True)
        return {"closes_at": [show_moment(moment, self.task.zone) for moment in granted]}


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
    reason = forms.CharField(
        label="What changed",
        max_length=500,
        required=False,
        help_text="Everyone can read this on the leaderboard, so give away no answer.",
    )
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
        self.fields["everywhere"].help_text = f"It is also the gold of {'; '.join(map(str, sharing))}."
        if not sharing:
            del self.fields["everywhere"]

    def stored_values(self) -> dict[str, Any]:
        return {"gold": str(self.latest)}
