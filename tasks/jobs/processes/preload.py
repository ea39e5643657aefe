"""Loaded once by the process that workers are forked from, so that each starts with its libraries ready."""

import gc
from importlib import import_module
from pkgutil import resolve_name

import django

from evalsite.scoring.technologies.registry import BUILT_IN
from tasks.jobs.kinds import KINDS

# Libraries leave little garbage as they load, and looking for it would slow the start.
gc.disable()
django.setup()
for module in (
    "tasks.jobs.processes.consumer",
    "celery.worker.consumer",
    "statsmodels.regression.linear_model",
):
    import_module(module)
for kind in KINDS.values():
    import_module(kind.run.rpartition(".")[0])
for technology in BUILT_IN.values():
    resolve_name(technology)
# The collector then leaves these objects alone, and their memory stays shared between the workers.
gc.freeze()
gc.enable()
