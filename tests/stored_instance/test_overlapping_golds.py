"""Golds that release 0.1.0 knew as one by their fingerprints stay one gold."""

from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from tasks.models import GoldVersion
from tasks.operations.stores import schema


def test_equal_fingerprints_within_a_task_become_overlaps(transactional_db):
    try:
        old = MigrationExecutor(connection).migrate([("tasks", "0001_initial")]).apps
        for slug, phases in {"one": {"dev": "a", "test": "b", "post": "b"}, "two": {"other": "b"}}.items():
            task = old.get_model("tasks", "Task").objects.create(slug=slug)
            track = old.get_model("tasks", "Track").objects.create(task=task, slug="main")
            for name, fingerprint in phases.items():
                phase = old.get_model("tasks", "Phase").objects.create(task=task, slug=name)
                facts = {"number": 1, "sentences": 1, "tokens": 1, "has_input": True}
                versions = old.get_model("tasks", "GoldVersion").objects
                versions.create(phase=phase, track=track, fingerprint=fingerprint, **facts)
    finally:
        schema.migrate()
    links = GoldVersion.objects.values_list("phase__slug", "overlaps__phase__slug")
    assert set(links) == {("dev", None), ("test", "post"), ("post", "test"), ("other", None)}
