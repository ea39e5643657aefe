import pytest
from django.db import IntegrityError, connection

from tests.tasks.builders import make_task


@pytest.mark.django_db
def test_a_fault_of_the_database_is_not_reported_as_a_taken_slug():
    with connection.cursor() as cursor:
        # As when the tables are migrated under a server that is still running.
        cursor.execute("CREATE UNIQUE INDEX one_task_a_title ON tasks_task (title)")
    make_task("one")
    with pytest.raises(IntegrityError):
        make_task("two")
