from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("tasks", "0012_golds_keep_their_reading")]

    operations = [
        migrations.AddField(
            model_name="membership", name="suspended", field=models.BooleanField(default=False)
        ),
        migrations.AddField(
            model_name="participant", name="was_anonymous", field=models.BooleanField(default=False)
        ),
    ]
