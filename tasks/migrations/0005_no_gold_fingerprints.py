from django.db import migrations


class Migration(migrations.Migration):
    """Apart from the one before, since PostgreSQL alters no table that has checks pending."""

    dependencies = [("tasks", "0004_overlapping_golds")]

    operations = [migrations.RemoveField("goldversion", "fingerprint")]
