"""`evalsite.predict`: an interval for a bare score, from a saved or a published model."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from evalsite.common.json_form import json_form
from evalsite.common.user_values import Typed
from evalsite.local.result import Result
from evalsite.reliability.portable.loading import load_model
from evalsite.reliability.portable.prediction import Prediction
from evalsite.reliability.portable.saved import AnyModel
from evalsite.scoring.files.sources import PathLike


@dataclass(frozen=True, repr=False)
class PredictionResult(Result):
    model: AnyModel
    prediction: Prediction

    def _described(self) -> object:
        return {
            "technology": self.model.technology,
            "metric": self.model.metric,
            **json_form(self.prediction),
        }

    def records(self) -> list[dict[str, Any]]:
        return [{key: value for key, value in self.to_dict().items() if key != "warnings"}]


def predict(
    model: PathLike | AnyModel,
    *,
    score: Typed,
    tokens: Typed | None = None,
    targets: Typed | None = None,
    documents: Typed | None = None,
    tolerance: Typed | None = None,
    variables: Mapping[str, float] | None = None,
) -> PredictionResult:
    """`model` is a published model's name, such as "ner-f1", a saved model's file, or a study's `model`.

    `variables` are those that a published or classic equation also needs, such as `{"tags": 4}`.
    """
    loaded = load_model(model)
    query = loaded.read_query(
        score, tokens=tokens, targets=targets, documents=documents, tolerance=tolerance, variables=variables
    )
    return PredictionResult(loaded, loaded.predict(query))
