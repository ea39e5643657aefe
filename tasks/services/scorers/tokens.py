"""Tokens that can serve one task's queue, and do nothing else."""

import hashlib
import secrets

from django.db.models import QuerySet

from evalsite.common.errors import quote
from tasks.disclosure import Viewer
from tasks.models import ScorerToken
from tasks.services.common import audit
from tasks.services.common.access import organising, require_organiser
from tasks.services.common.errors import Conflict, first_or_not_found
from tasks.services.common.validation import save_checked
from tasks.services.people.accounts import MAX_TOKENS, signed_in

# No user's token starts so, since those are hexadecimal.
PREFIX = "scorer"


def create_token(viewer: Viewer, name: str) -> tuple[ScorerToken, str]:
    """The token's row, and the token itself, which cannot be shown again."""
    with organising(viewer) as viewer:
        if viewer.task.scorer_tokens.count() >= MAX_TOKENS:
            raise Conflict(f"The task has {MAX_TOKENS} scorer tokens. Revoke one first.")
        secret = PREFIX + secrets.token_hex(32)
        token = save_checked(
            ScorerToken(task=viewer.task, maker=signed_in(viewer.user), name=name, sha256=_hash(secret))
        )
        audit.record(viewer, "scorer token made", token.name)
        return token, secret


def list_tokens(viewer: Viewer) -> QuerySet[ScorerToken]:
    return require_organiser(viewer).task.scorer_tokens.select_related("maker")


def revoke_token(viewer: Viewer, token_id: int) -> None:
    with organising(viewer) as viewer:
        token = first_or_not_found(
            list_tokens(viewer).filter(pk=token_id), f"The task has no scorer token {quote(token_id)}."
        )
        token.delete()
        audit.record(viewer, "scorer token revoked", token.name)


def find_token(secret: str) -> ScorerToken | None:
    tokens = ScorerToken.objects.select_related("maker", "task")
    return tokens.filter(sha256=_hash(secret), maker__is_active=True).first()


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
