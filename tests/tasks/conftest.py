import itertools

import pytest
from django.contrib.auth.models import AnonymousUser

from tasks.services.golds import parsing
from tests.tasks import builders


@pytest.fixture(autouse=True)
def _fixed_seeds(monkeypatch):
    """A task's seed decides its units and its hidden part, so a random one would fail a test now and then."""
    seeds = itertools.count(2**40)
    monkeypatch.setattr("tasks.services.setup.tasks.secret_seed", lambda: next(seeds))
    # With the same seed, an earlier test's parsed gold would be found again.
    parsing._cache.clear()


@pytest.fixture
def organiser(db):
    return builders.make_user("organiser", organiser=True)


@pytest.fixture
def visitor():
    return AnonymousUser()


@pytest.fixture
def task(db):
    """The smallest task: `demo`, with one open phase and one track."""
    return builders.make_task()
