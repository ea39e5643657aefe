"""Sessions in the database. None is cached, so one that is ended stops at once."""

from typing import Any

from django.contrib.sessions.backends import db
from django.utils import timezone


# The class's name is part of what signs a session, so it stays that of Django's.
class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        # Every signed-in request asks this, and building the query would cost more than running it.
        query = "SELECT * FROM django_session WHERE session_key = %s"
        key = self.session_key or ""
        for session in self.model.objects.raw(query, [key]) if key.isalnum() else ():
            if session.expire_date > timezone.now():
                return self.decode(session.session_data)
        return super().load()
