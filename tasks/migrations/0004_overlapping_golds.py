from collections import defaultdict
from typing import Any

from django.db import migrations, models


def link_equal_fingerprints(apps: Any, schema_editor: Any) -> None:
    """Golds that counted as the same still do."""
    versions = apps.get_model("tasks", "GoldVersion")
    link = versions.overlaps.through
    alike = defaultdict(list)
    for pk, task, fingerprint in versions.objects.values_list("pk", "phase__task", "fingerprint"):
        alike[task, fingerprint].append(pk)
    for keys in alike.values():
        pairs = [(one, other) for one in keys for other in keys if one != other]
        link.objects.bulk_create(
            link(from_goldversion_id=one, to_goldversion_id=other) for one, other in pairs
        )


class Migration(migrations.Migration):
    dependencies = [("tasks", "0003_change_notes_and_applied_file")]

    operations = [
        migrations.AddField(
            "goldversion", "overlaps", models.ManyToManyField(blank=True, to="tasks.goldversion")
        ),
        # Restoring an older backup runs this migration backwards, on empty tables.
        migrations.RunPython(link_equal_fingerprints, migrations.RunPython.noop),
    ]
