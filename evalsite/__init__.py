"""Scores for NLP systems, each with a predicted 95% interval and a reliability flag."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evalsite.bundles.convert import convert_bundle as convert_bundle
    from evalsite.client.service import Client as Client
    from evalsite.common.errors import InputError as InputError
    from evalsite.local.card import card as card
    from evalsite.local.compare import compare as compare
    from evalsite.local.plan import plan as plan
    from evalsite.local.predict import predict as predict
    from evalsite.local.rank import rank as rank
    from evalsite.local.score import score as score
    from evalsite.local.study import study as study
    from evalsite.scoring.technologies.spelling.seeding import seed_errors as seed_errors

# Loaded on first use, so that `evalsite --help` pays for neither NumPy nor statsmodels.
_MODULES = {
    "Client": "client.service",
    "InputError": "common.errors",
    "card": "local.card",
    "compare": "local.compare",
    "convert_bundle": "bundles.convert",
    "plan": "local.plan",
    "predict": "local.predict",
    "rank": "local.rank",
    "score": "local.score",
    "seed_errors": "scoring.technologies.spelling.seeding",
    "study": "local.study",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("evalsite")
    if name in _MODULES:
        return getattr(import_module(f"evalsite.{_MODULES[name]}"), name)
    raise AttributeError(f"module 'evalsite' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*_MODULES, "__version__"]
