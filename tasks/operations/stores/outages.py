"""Tells a store that is down or full from a fault in the code."""

import errno

from botocore.exceptions import BotoCoreError, ClientError
from django.db import InterfaceError, OperationalError


def is_outage(error: BaseException) -> bool:
    """Whether the fault lies with the database, the disk or the object store, and may pass."""
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return True
    return isinstance(error, OperationalError | InterfaceError | BotoCoreError | ClientError)
