import json
import zipfile

import pytest
from django.contrib.auth.models import User

from tasks.disclosure import Viewer
from tasks.models import Membership, Team
from tasks.services import archives
from tasks.services.archives.records import MANIFEST
from tests.tasks.builders import make_task, make_user


@pytest.mark.django_db
def test_a_task_with_over_a_thousand_members_is_exported():
    task = make_task()
    names = [f"member-{number}" for number in range(1_100)]
    users = User.objects.bulk_create(User(username=name) for name in names)
    teams = Team.objects.bulk_create(Team(task=task, name=name) for name in names)
    Membership.objects.bulk_create(
        Membership(task=task, team=team, user=user) for team, user in zip(teams, users, strict=True)
    )
    with zipfile.ZipFile(archives.export_task(Viewer.of(make_user("organiser"), task))) as archive:
        manifest = json.loads(archive.read(MANIFEST))
    assert [team["members"] for team in manifest["teams"]] == [[name] for name in names]
