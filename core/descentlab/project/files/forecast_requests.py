"""The steps, the interval and the future inputs of a forecast, in a project file."""

from typing import Any

from descentlab.model.forecast import MAX_STEPS
from descentlab.project.forecast_request import LEVELS, ForecastRequest


def request_document(request: ForecastRequest) -> dict[str, Any]:
    inputs = [
        {"after": end, "column": column, "texts": sorted(texts.items())}
        for (end, column), texts in request.typed.items()
    ]
    return {"steps": request.steps, "level": request.level, "inputs": inputs}


def request_from(stored: Any) -> ForecastRequest:
    if stored is None:
        return ForecastRequest()
    steps = stored["steps"]
    if not (steps is None or _is_in(steps, range(1, MAX_STEPS + 1))) or stored["level"] not in LEVELS:
        raise ValueError("the steps or the interval of the forecast cannot be used")
    typed = {(str(each["after"]), str(each["column"])): _texts(each["texts"]) for each in stored["inputs"]}
    return ForecastRequest(steps, stored["level"], typed)


def _texts(stored: Any) -> dict[int, str]:
    texts = {step: str(text) for step, text in stored}
    if not all(_is_in(step, range(MAX_STEPS)) for step in texts):
        raise ValueError("a future input belongs to no step of a forecast")
    return texts


def _is_in(value: object, allowed: range) -> bool:
    return type(value) is int and value in allowed
