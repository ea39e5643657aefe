"""Finds and reads any model: a published one by its name, or a saved one from its file."""

import os
from pathlib import Path

from evalsite.common.errors import InputError, quote
from evalsite.reliability.portable.linear import LinearModel
from evalsite.reliability.portable.prediction import (
    FORMAT_VERSION,
)
from evalsite.reliability.portable.published import find_published, published_models
from evalsite.reliability.portable.saved import AnyModel, SavedModel
from evalsite.reliability.portable.versioned import read_versioned
from evalsite.scoring.files.sources import PathLike, Source


def read_model(source: Source) -> AnyModel:
    fix = "Use the model.json that `evalsite study` writes."
    return read_versioned(source, AnyModel, FORMAT_VERSION, "a saved model", fix)  # type: ignore[arg-type]


def load_model(model: PathLike | Source | AnyModel) -> AnyModel:
    """A published model by its name, a saved model's file, or the folder of a study."""
    if isinstance(model, SavedModel | LinearModel):
        return model
    if isinstance(model, Source):
        return read_model(model)
    if not isinstance(model, str | os.PathLike):
        fix = "Give a name, a file or a study's `model`. A study of too little data has none."
        raise InputError("This is no model.", fix)
    if os.path.isdir(model):  # noqa: PTH112 (unlike Path.is_dir, it never raises)
        model = Path(model, "model.json")
    if os.path.exists(model):  # noqa: PTH110
        return read_model(Source.open(model))
    if found := find_published(os.fspath(model)):
        return found
    names = ", ".join(each.name for each in published_models() if each.reproduces)
    raise InputError(
        f"There is no file or published model {quote(model)}.", f"The published ones are: {names}."
    )
