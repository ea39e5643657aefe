"""Celery, and the limits on jobs."""

from evalsite.common.limits import MEGABYTE
from evalsite.settings.environment import EMBEDDED, REDIS_URL, number

JOB_SECONDS = number("EVALSITE_JOB_SECONDS", 300)
STUDY_SECONDS = number("EVALSITE_STUDY_SECONDS", 3600)
JOB_MEMORY_BYTES = number("EVALSITE_JOB_MEMORY_MB", 4096) * MEGABYTE
LEASE_SECONDS = number("EVALSITE_LEASE_SECONDS", 20)
# Whether users' files are read in processes of their own. Only tests turn this off.
READ_APART = True

CELERY_BROKER_URL = REDIS_URL or "memory://localhost/"
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_POOL_LIMIT = 64
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = not EMBEDDED
