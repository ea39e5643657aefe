from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tasks", "0018_studied_evaluations"),
    ]

    operations = [
        migrations.AddField(
            model_name="membership",
            name="invitation_number",
            field=models.PositiveBigIntegerField(blank=True, null=True),
        ),
    ]
