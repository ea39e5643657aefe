from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def keep_public_results(apps: Any, schema_editor: Any) -> None:
    """Results that are on a public leaderboard now stay, as those that are added from now on do."""
    items = apps.get_model("tasks", "BoardItem").objects
    items = items.filter(submission__entry__primary=True, submission__leaderboard__phase__task__draft=False)
    is_blind = models.Q(
        submission__leaderboard__phase__blind=True, submission__leaderboard__phase__results_published_at=None
    )
    items.exclude(is_blind).update(was_public=True)


class Migration(migrations.Migration):
    dependencies = [
        ("tasks", "0014_output_digest"),
    ]

    operations = [
        migrations.AddField(
            model_name="boarditem",
            name="same_corpus",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="tasks.boarditem",
            ),
        ),
        migrations.AddField(
            model_name="boarditem",
            name="same_system",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="tasks.boarditem",
            ),
        ),
        migrations.AddField(
            model_name="boarditem",
            name="was_public",
            field=models.BooleanField(default=False),
        ),
        migrations.RunPython(keep_public_results, migrations.RunPython.noop),
    ]
