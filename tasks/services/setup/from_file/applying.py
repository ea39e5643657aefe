"""Applies what is new in a task file to its task, through the same services as the forms."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from django.db.models import QuerySet
from django.utils.text import slugify

from evalsite.common.user_values import read_fraction
from evalsite.task_file.values import Block
from tasks.disclosure import Viewer
from tasks.models import Leaderboard, Task
from tasks.services.common.access import organising
from tasks.services.common.validation import one_line
from tasks.services.files import stored_files
from tasks.services.files.apart import for_each, gathering_reads
from tasks.services.golds import gold_versions
from tasks.services.golds.first_golds import FirstGold, add_first_golds
from tasks.services.golds.parsing import GoldFiles, read_gold_files
from tasks.services.overall.rules import SETTINGS as OVERALL_SETTINGS
from tasks.services.setup import content, phases, tasks, tracks
from tasks.services.setup.from_file.merging import Merge
from tasks.services.setup.from_file.sent_files import SentFile
from tasks.services.submissions import accepting

MAIN_TRACK: dict[str, Any] = {"title": "Main track"}
# A task without phases runs for as long as it is wanted, so it has no total quota.
MAIN_PHASE: dict[str, Any] = {"title": "Main phase", "total_quota": None}
_MOMENTS = {"opens": "opens_at", "closes": "closes_at"}


@dataclass(frozen=True)
class Application:
    viewer: Viewer
    sent: SentFile
    merge: Merge
    # Why a gold changes, for its leaderboard's note.
    reason: str = ""

    def run(self, *, draft: bool) -> Task:
        """`draft` holds unless the file has something new to say of it."""
        top = self.sent.file.task
        settings = top.only(dict.fromkeys((*tasks.SETTINGS, "draft"))).values
        with self.sent.at(top):
            if "terms" in settings:
                settings["terms"] = self.sent.text(settings["terms"])
            settings = _only(settings, self.merge.due(("task",), settings))
            draft = settings.pop("draft", draft)
            # Whether the tracks exist and can be averaged is checked once they are all in place.
            overall = settings.pop("overall_ranking", self.viewer.task.overall_ranking)
            overall_settings = {name: settings.pop(name) for name in OVERALL_SETTINGS if name in settings}
            if not overall:
                settings["overall_ranking"] = False
            tasks.update_task(self.viewer, **settings)
        track_slugs = self._apply_tracks()
        phase_slugs = self._apply_phases()
        places = {
            (phase_slugs[phase], track_slugs[track]): data
            for (phase, track), data in self.sent.file.data.items()
        }
        self._apply_golds(places)
        with gathering_reads():
            self._apply_baselines(places)
            self._apply_pages()
            self._apply_downloads()
        self._apply_organisers()
        with self.sent.at(top), organising(self.viewer) as viewer:
            for_each(self.viewer.task.tracks.all(), lambda track: tracks.apply_rules(viewer, track))
            tasks.update_task(self.viewer, overall_ranking=overall, **overall_settings)
            return tasks.publish_task(self.viewer, not draft)

    def _apply_tracks(self) -> dict[str, str]:
        file = self.sent.file
        present = list(self.viewer.task.tracks.values_list("slug", flat=True))
        slugs = self._match(file.tracks, present, file.lists_tracks, "track")
        for slug in set(present) - set(slugs.values()):
            if self.merge.is_removed(("track", slug)):
                tracks.remove_track(self.viewer, slug)
        for position, block in enumerate(file.tracks):
            settings = block.values | {"position": position}
            slug = slugs[settings.pop("slug")]
            said = dict(settings)
            if said.get("tolerance"):
                # Another spelling of the same number is no change.
                said["tolerance"] = read_fraction(said["tolerance"], "tolerance")
            due = self.merge.due(("track", slug), said)
            technology = self.merge.before.get(("track", slug, "technology"))
            if "technology" in due and settings["technology"] != technology:
                # Another technology starts from its own defaults, so the whole track is read again.
                due = set(settings)
            with self.sent.at(block):
                if self.merge.is_added(("track", slug), bool(due)):
                    defaults = {} if file.lists_tracks else MAIN_TRACK
                    tracks.add_track(self.viewer, slug, **defaults | settings)
                elif due and slug in present:
                    if "metrics" in due and "ranking_metric" in settings:
                        # The file's ranking metric need not be among its metrics.
                        ranking = self.merge.before["track", slug, "ranking_metric"]
                        settings = {"ranking_metric": ranking} | _only(settings, due)
                        due = set(settings)
                    tracks.update_track(self.viewer, slug, regold=False, **_only(settings, due))
        return slugs

    def _apply_phases(self) -> dict[str, str]:
        file = self.sent.file
        present = list(self.viewer.task.phases.values_list("slug", flat=True))
        slugs = self._match(file.phases, present, file.lists_phases, "phase")
        for slug in set(present) - set(slugs.values()):
            if self.merge.is_removed(("phase", slug)):
                phases.remove_phase(self.viewer, slug)
        changed = []
        for position, block in enumerate(file.phases):
            settings = {_MOMENTS.get(key, key): value for key, value in block.values.items()}
            settings["position"] = position
            slug = slugs[settings.pop("slug")]
            said = dict(settings)
            for key in _MOMENTS.values():
                if said.get(key):
                    # The same words are another moment in another time zone.
                    said[key] = [said[key], file.task.values.get("time_zone")]
            due = self.merge.due(("phase", slug), said)
            with self.sent.at(block):
                if self.merge.is_added(("phase", slug), bool(due)):
                    defaults = {} if file.lists_phases else MAIN_PHASE
                    # The task's blind phase may come later in the file.
                    if any(each.values.get("blind") for each in file.phases):
                        defaults = defaults | {"hidden_share": 0}
                    phases.add_phase(self.viewer, slug, **defaults | settings)
                elif due and slug in present:
                    before = phases.store_settings(self.viewer, slug, _only(settings, due))
                    changed.append((block, slug, before))
        for block, slug, before in changed:
            with self.sent.at(block):
                phases.follow_settings(self.viewer, slug, before)
        return slugs

    def _match(self, blocks: list[Block], present: list[str], listed: bool, kind: str) -> dict[str, str]:
        """The task's slug for each in the file. A file without the list stands for the task's only one."""
        slugs = [block.values["slug"] for block in blocks]
        if listed or not present:
            return {slug: slug for slug in slugs}
        meant = [slug for slug in present if (kind, slug) in self.merge.last_said] or present
        if len(meant) > 1:
            cause = f"The task has several {kind}s, and the file lists none."
            raise self.sent.source.error(cause, f"Add `{kind}s`.", 1)
        return {slugs[0]: meant[0]}

    def _apply_golds(self, places: dict[tuple[str, str], Block]) -> None:
        task = self.viewer.task
        leaderboards = {(each.phase.slug, each.track.slug): each for each in self._leaderboards()}
        phase_slugs = set(task.phases.values_list("slug", flat=True))
        track_slugs = set(task.tracks.values_list("slug", flat=True))
        reason = self.reason or f"From {self.sent.source.name}."
        first = []

        def apply_gold(place: tuple[str, str]) -> None:
            phase, track = place
            data = places[place]
            keys = GoldFiles.__dataclass_fields__
            said = {key: self.sent.digests(data.values.get(key, ())) for key in keys}
            due = self.merge.due(("gold", phase, track), said)
            before = self.merge.before
            is_new_place = ("phase", phase) not in before or ("track", track) not in before
            # The phase or the track may have been removed on the site.
            is_present = phase in phase_slugs and track in track_slugs
            if place in leaderboards and due:
                # An earlier step may have mended a gold that this one shares.
                stored = read_gold_files(self._leaderboards().get(pk=leaderboards[place].pk).latest_gold)
                uploads = self._uploads(data, due, vars(stored))
                with self.sent.at(data):
                    gold_versions.set_gold(
                        self.viewer, uploads, phase=phase, track=track, reason=reason, spared=places
                    )
            elif place not in leaderboards and is_present and (due or is_new_place):
                uploads = self._uploads(data, set(said), {})
                first.append(FirstGold(phase, track, uploads, partial(self.sent.at, data)))

        for_each(places, apply_gold)
        add_first_golds(self.viewer, first, reason)

    def _uploads(self, data: Block, due: set[str], stored: dict[str, Any]) -> GoldFiles[Any]:
        uploads = {key: value for key, value in stored.items() if key not in due}
        for key in due:
            if value := data.values.get(key):
                is_several = isinstance(value, tuple)
                uploads[key] = tuple(map(self.sent.upload, value)) if is_several else self.sent.upload(value)
        return GoldFiles(**uploads)

    def _apply_baselines(self, places: dict[tuple[str, str], Block]) -> None:
        def apply_place(place: tuple[str, str]) -> None:
            for baseline in places[place].values["baselines"]:
                with self.sent.at(baseline):
                    self._apply_baseline(baseline, *place)

        for_each([place for place, data in places.items() if "baselines" in data.values], apply_place)

    def _apply_baseline(self, baseline: Block, phase: str, track: str) -> None:
        settings = dict(baseline.values)
        path = settings.pop("file")
        upload = self.sent.upload(path)
        name = one_line(settings.get("name") or accepting.default_name(upload))
        said = settings | {"file": self.sent.digests(path)}
        is_due = self.merge.is_replaced(("baseline", phase, track, name), said)
        is_new_leaderboard = ("gold", phase, track, "gold") not in self.merge.before
        leaderboard = self._leaderboards().filter(phase__slug=phase, track__slug=track)
        if (is_due or is_new_leaderboard) and leaderboard.exists():
            accepting.add_baseline(self.viewer, upload, phase=phase, track=track, **settings)

    def _apply_pages(self) -> None:
        for position, page in enumerate(self.sent.file.task.values.get("pages", [])):
            title = page.values["title"]
            slug = page.values.get("slug") or slugify(title)[:50] or f"page-{position + 1}"
            text = self.sent.text(page.values.get("file") or page.values["text"])
            settings = {"title": title, "text": text, "position": position}
            due = self.merge.due(("page", slug), settings)
            with self.sent.at(page):
                if self.merge.is_added(("page", slug), bool(due)):
                    content.save_page(self.viewer, slug, **settings)
                elif due and ("page", slug) in self.merge.before:
                    content.save_page(self.viewer, slug, **_only(settings, due))

    def _apply_downloads(self) -> None:
        for download in self.sent.file.task.values.get("downloads", []):
            with self.sent.at(download):
                path = download.values["file"]
                upload = self.sent.upload(path)
                description = download.values.get("description", "")
                said = {"file": self.sent.digests(path), "description": description}
                if self.merge.is_replaced(("download", stored_files.file_name(upload)), said):
                    content.add_download(self.viewer, upload, description)

    def _apply_organisers(self) -> None:
        top = self.sent.file.task
        for username in top.values.get("organisers", []):
            with self.sent.at(Block(top.lines["organisers"])):
                if self.merge.is_due(("organiser", username)):
                    tasks.add_organiser(self.viewer, username)

    def _leaderboards(self) -> QuerySet[Leaderboard]:
        return Leaderboard.objects.filter(phase__task=self.viewer.task).select_related("phase", "track")


def _only(settings: dict[str, Any], keys: set[str]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if key in keys}
