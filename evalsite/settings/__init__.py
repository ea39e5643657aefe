"""Django's settings, read from the environment. `docs/deployment.md` lists the variables."""

from evalsite.settings.accounts import *  # noqa: F403
from evalsite.settings.application import *  # noqa: F403
from evalsite.settings.jobs import *  # noqa: F403
from evalsite.settings.logs import *  # noqa: F403
from evalsite.settings.rest import *  # noqa: F403
from evalsite.settings.security import *  # noqa: F403
from evalsite.settings.stores import *  # noqa: F403
