"""The model file: versioned JSON, described in docs/files-and-limits.md."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any
from zipfile import BadZipFile
from zlib import error as CompressionError

import numpy as np

from descentlab.arrays import Floats
from descentlab.data.scaling import Scaling
from descentlab.data.time_axis import TimeStep
from descentlab.data.variables import Variable
from descentlab.errors import DataError
from descentlab.files import write_atomically
from descentlab.model.intervals import Spread
from descentlab.model.model import Member, Model
from descentlab.model.past import Past
from descentlab.network.activations import ACTIVATIONS
from descentlab.network.layout import Network

SUFFIX = ".dlmodel"
FORMAT, VERSION = "descentlab-model", 1
MAX_BYTES = 200_000_000
_SIGNS_OF_DAMAGE = (
    ArithmeticError,
    AssertionError,
    AttributeError,
    BadZipFile,
    CompressionError,
    EOFError,
    LookupError,
    MemoryError,
    RuntimeError,
    TypeError,
    ValueError,
)


class _Newer(DataError):
    pass


@contextmanager
def explained(path: Path, kind: str) -> Iterator[None]:
    """Turns whatever goes wrong in reading a stored file into a DataError that names it."""
    try:
        yield
    except _Newer as error:
        raise DataError(f"{path.name} {error}") from None
    except OSError as error:
        raise DataError(f"{path.name} cannot be read: {error.strerror or error}.") from error
    except _SIGNS_OF_DAMAGE as error:
        detail = (
            f"it lacks {error}" if isinstance(error, KeyError) else str(error).rstrip(".") or "its parts do not agree"
        )
        raise DataError(f"{path.name} is damaged, or is not a Descent Lab {kind}: {detail[:200]}.") from error


def check_format(document: Any, name: str, version: int) -> None:
    if not isinstance(document, dict) or document.get("format") != name:
        raise ValueError(f"it does not say that its format is {name}")
    if document["version"] > version:
        raise _Newer(
            f"was saved by a newer Descent Lab (format {document['version']}; this one reads up to {version}). "
            "Update Descent Lab to open it."
        )


def save_model(model: Model, path: str | Path) -> None:
    with write_atomically(path) as file:
        file.write(json.dumps(model_document(model), indent=1, ensure_ascii=False, allow_nan=False).encode())


def load_model(path: str | Path) -> Model:
    """A model that `Model.save` wrote. Raises DataError if the file is damaged or from a newer version."""
    path = Path(path)
    with explained(path, "model"):
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES:,} bytes")
        return model_from(json.loads(path.read_bytes()))


def model_document(model: Model) -> dict[str, Any]:
    def lists(group: Scaling | Spread) -> dict[str, Any]:
        return {name: values.tolist() for name, values in group._asdict().items()}

    past = model.past
    return {
        "format": FORMAT,
        "version": VERSION,
        "inputs": [variable._asdict() for variable in model.inputs],
        "targets": [variable._asdict() for variable in model.targets],
        "input_scaling": lists(model.x_scaling),
        "target_scaling": lists(model.y_scaling),
        "networks": [
            {"activation": network.activation, "layers": [layer.tolist() for layer in network.unpack(weights)]}
            for network, weights in model.members
        ],
        "flat": model.flat,
        "intervals": [lists(spread) for spread in model.spreads],
        "series": past
        and {
            "time_columns": past.time_columns,
            "time_name": past.time_name,
            "step": asdict(past.step),
            "last_time": float(past.last_time) if past.step.unit == "number" else str(past.last_time),
            "columns": {
                name: [v if v == v else None for v in values.tolist()] for name, values in past.columns.items()
            },
            "known": past.known,
        },
    }


def model_from(document: Any) -> Model:
    check_format(document, FORMAT, VERSION)
    inputs, targets = (tuple(map(_variable, document[part])) for part in ("inputs", "targets"))
    features = sum(len(variable.features) for variable in inputs)
    scalings = [
        Scaling(*(_vector(document[part][name], size) for name in Scaling._fields))
        for part, size in (("input_scaling", features), ("target_scaling", len(targets)))
    ]
    members = []
    for stored in document["networks"]:
        sizes = features, *(len(layer[0]) for layer in stored["layers"][:-1]), len(targets)
        if stored["activation"] not in ACTIVATIONS:
            raise ValueError(f"there is no activation {stored['activation']!r}")
        network = Network(sizes, stored["activation"])
        members.append(Member(network, network.pack(stored["layers"])))
    spreads = tuple(
        Spread(_vector(s["knots"]), _vector(s["sizes"], len(s["knots"])), _vector(s["scores"]))
        for s in document["intervals"]
    )
    if not (members and len(spreads) in (0, len(targets)) and all((scaling.scale > 0).all() for scaling in scalings)):
        raise ValueError("its networks, scalings and intervals do not agree")
    past = document["series"] and _past(document["series"], inputs)
    return Model(
        inputs, targets, scalings[0], scalings[1], tuple(members), bool(document["flat"]), spreads, past or None
    )


def _variable(stored: dict[str, Any]) -> Variable:
    """Every field is converted, since some of them are written into exported code."""
    low, high, knee = _vector([stored["low"], stored["high"], stored["knee"]]).tolist()
    fill = None if stored["fill"] is None else _vector([stored["fill"]]).item()
    column, kind, unit = (str(stored[name]) for name in ("column", "kind", "unit"))
    return Variable(
        column, low, high, kind, unit, tuple(map(str, stored["categories"])), fill, int(stored["lag"]), knee
    )


def _vector(values: Any, size: int | None = None) -> Floats:
    vector = np.array(values, dtype=float)
    if vector.shape != (size or max(vector.size, 1),) or not np.isfinite(vector).all():
        raise ValueError("a list of numbers is incomplete")
    return vector


def _past(stored: dict[str, Any], inputs: tuple[Variable, ...]) -> Past:
    step = TimeStep(**stored["step"])
    last = float(stored["last_time"]) if step.unit == "number" else np.datetime64(stored["last_time"])
    columns = {v.column: np.array(stored["columns"][v.column], dtype=float) for v in inputs}
    if not all(0 <= v.lag < stored["known"] <= len(columns[v.column]) for v in inputs):
        raise ValueError("the end of its series is incomplete")
    return Past(tuple(stored["time_columns"]), str(stored["time_name"]), step, last, columns, int(stored["known"]))
