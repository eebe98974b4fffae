"""The model file: versioned JSON, described in docs/files-and-limits.md."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from descentlab.common.errors import DataError
from descentlab.common.files import write_atomically
from descentlab.data.baseline.baseline import Continued
from descentlab.data.classes import Classes
from descentlab.data.coding import Coding, Linked, Standardised
from descentlab.data.dataset import Dataset
from descentlab.data.log_loss import Threshold
from descentlab.data.scaling import Scaling
from descentlab.data.variables import LABEL_TYPES, Variable
from descentlab.model.dropped import Dropped
from descentlab.model.familiar import Familiar
from descentlab.model.fitted_equation import coding_of
from descentlab.model.intervals import Spread
from descentlab.model.model import Member, Model
from descentlab.model.rules import NO_RULES
from descentlab.network.activations import ACTIVATIONS
from descentlab.network.layout import Network
from descentlab.project.files.documents import Document, bring_up_to_date, explained
from descentlab.project.files.equations import fitted_document, fitted_from
from descentlab.project.files.model_format_1 import model_1_to_2
from descentlab.project.files.numbers import as_lists, link_from, number, vector
from descentlab.project.files.rules import rules_document, rules_from
from descentlab.project.files.series_parts import (
    Variables,
    baseline_document,
    baseline_from,
    outlook_document,
    outlook_from,
    series_end_document,
    series_end_from,
)
from descentlab.reading.values.digits import digits_from

SUFFIX = ".dlmodel"
FORMAT = "descentlab-model"
MIGRATIONS = (model_1_to_2,)
VERSION = len(MIGRATIONS) + 1
MAX_BYTES = 200_000_000


def save_model(model: Model, path: str | Path) -> None:
    content = json.dumps(model_document(model), indent=1, ensure_ascii=False, allow_nan=False).encode()
    if len(content) > MAX_BYTES:
        raise DataError(f"This model takes {len(content):,} bytes, and a model file may have {MAX_BYTES:,}.")
    with write_atomically(path) as file:
        file.write(content)


def load_model(path: str | Path) -> Model:
    """A model that `Model.save` or the window wrote. Raises DataError if the file is damaged or from a newer version.

    >>> dl.train([0, 1, 2, 3], [0, 2, 4, 6], hidden=()).model.save("line.dlmodel")
    >>> dl.load_model("line.dlmodel")
    <Model of y: linear model>
    """
    path = Path(path)
    with explained(path, "model"):
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES:,} bytes")
        return model_from(json.loads(path.read_bytes()))


def model_document(model: Model) -> Document:
    return {
        "format": FORMAT,
        "version": VERSION,
        **coding_document(model),
        "networks": [
            {"activation": network.activation, "layers": [layer.tolist() for layer in network.unpack(weights)]}
            for network, weights in model.members
        ],
        "equation": model.equation and fitted_document(model.equation),
        "flat": model.flat,
        "named": model.named,
        "table_width": model.table_width,
        "intervals": [as_lists(spread) for spread in model.spreads],
        "familiar": model.familiar and as_lists(model.familiar),
        "rules": rules_document(model.rules),
        "dropped": [each._asdict() for each in model.dropped],
        "notes": model.notes,
        "series": model.series_end and series_end_document(model.series_end),
        "outlook": model.outlook and outlook_document(model.outlook),
    }


def model_from(document: Any) -> Model:
    bring_up_to_date(document, FORMAT, MIGRATIONS)
    inputs, targets = variables_from(document)
    x_scaling = input_scaling_from(document, inputs)
    coding = coding_from(document["target_scaling"], inputs, targets)
    members = tuple(_member(stored, len(x_scaling.scale), coding.width) for stored in document["networks"])
    spreads = tuple(_spread(stored, len(inputs)) for stored in document["intervals"])
    equation = fitted_from(document["equation"], inputs, targets) if document.get("equation") else None
    predicts = not members if equation else members or isinstance(coding, Continued)
    if not (predicts and len(spreads) in (0, 0 if targets[0].categories else len(targets))):
        raise ValueError("its networks and intervals do not agree")
    series_end = series_end_from(document["series"], inputs, targets) if document["series"] else None
    flat = bool(document["flat"]) and len(targets) == 1
    familiar = _familiar(document["familiar"], len(x_scaling.scale), len(inputs)) if document["familiar"] else None
    notes = tuple(map(str, document["notes"]))
    named = bool(document["named"])
    width = int(document.get("table_width", 0))
    outlook = outlook_from(document["outlook"], len(targets)) if document["outlook"] else None
    if (outlook or isinstance(coding, Continued)) and not series_end:
        raise ValueError("the end of its series is missing")
    rules = rules_from(document["rules"], inputs) if "rules" in document else NO_RULES
    model = Model(
        inputs,
        targets,
        x_scaling,
        coding,
        members,
        flat,
        spreads,
        series_end,
        named,
        familiar,
        notes,
        outlook,
        rules,
        width,
    )
    if equation:
        return replace(model, equation=equation, coding=coding_of(equation.equation))
    return _with_dropped(model, document.get("dropped", ()))


def _with_dropped(model: Model, stored: Any) -> Model:
    model = replace(model, dropped=tuple(Dropped(int(each["place"]), str(each["name"])) for each in stored))
    if len(model.places) != len(model.inputs) or (model.dropped and model.series_end):
        raise ValueError("its dropped inputs do not fit among the others")
    return model


def coding_document(coded: Model | Dataset) -> Document:
    """How raw values become a network's inputs and outputs."""
    return {
        "inputs": [variable._asdict() for variable in coded.inputs],
        "targets": [variable._asdict() for variable in coded.targets],
        "input_scaling": as_lists(coded.x_scaling),
        "target_scaling": target_coding_document(coded.coding),
    }


def target_coding_document(coding: Coding) -> Document:
    if isinstance(coding, Classes):
        return {"kind": "classes"} | threshold_document(coding.threshold)
    if isinstance(coding, Continued):
        return {"kind": "continued", "baseline": baseline_document(coding.baseline)} | as_lists(coding.scaling)
    if isinstance(coding, Linked):
        return {"kind": "linked", "links": [link._asdict() for link in coding.links]} | as_lists(coding.scaling)
    if not isinstance(coding, Standardised):
        raise DataError("This model codes its targets in a way that files do not know.")
    return {"kind": "standardised"} | as_lists(coding.scaling)


def threshold_document(threshold: Threshold | None) -> Document:
    return {"threshold": threshold and threshold.probability, "threshold_class": threshold and threshold.position}


def threshold_from(stored: Any) -> Threshold:
    probability = number(stored["threshold"])
    position = stored.get("threshold_class", 1)
    if not (0 < probability < 1 and position in (0, 1)):
        raise ValueError("its threshold is no probability of one of two classes")
    return Threshold(int(position), probability)


def coding_from(stored: Any, inputs: Variables, targets: Variables) -> Coding:
    if (stored["kind"] == "classes") != bool(targets[0].categories):
        raise ValueError("its coding does not suit its target")
    if stored["kind"] == "classes":
        return Classes(len(targets[0].categories), threshold_from(stored))
    if stored["kind"] == "continued":
        return Continued(baseline_from(stored["baseline"], inputs, targets), _scaling(stored, len(targets)))
    if stored["kind"] == "linked":
        links = tuple(link_from(link) for link, _ in zip(stored["links"], targets, strict=True))
        return Linked(links, _scaling(stored, len(targets)))
    if stored["kind"] != "standardised":
        raise ValueError(f"there is no coding {stored['kind']!r}")
    return Standardised(_scaling(stored, len(targets)))


def variables_from(document: Document) -> tuple[Variables, Variables]:
    """The inputs and the targets."""
    inputs = tuple(map(_variable, document["inputs"]))
    targets = tuple(map(_variable, document["targets"]))
    are_classes = len(targets) == 1 and 1 < len(set(targets[0].classes)) == len(targets[0].categories)
    if not (inputs and targets and (are_classes or all(target.kind == "number" for target in targets))):
        raise ValueError("it needs inputs, and targets that are numbers or one target of classes")
    if any(variable.gives_season for variable in (*inputs[:-1], *targets)):
        raise ValueError("only its last input can be the time")
    return inputs, targets


def input_scaling_from(document: Document, inputs: Variables) -> Scaling:
    return _scaling(document["input_scaling"], sum(len(variable.features) for variable in inputs))


def _scaling(stored: Any, size: int) -> Scaling:
    scaling = Scaling(vector(stored["centre"], size), vector(stored["scale"], size))
    if not (scaling.scale > 0).all():
        raise ValueError("its scalings do not agree with each other")
    return scaling


def _spread(stored: Any, inputs: int) -> Spread:
    knots = vector(stored["knots"])
    spread = Spread(knots, vector(stored["sizes"], len(knots)), vector(stored["scores"]), number(stored["deviation"]))
    return spread._replace(blanks=vector(stored["blanks"], inputs)) if stored.get("blanks") else spread


def _familiar(stored: Any, features: int, inputs: int) -> Familiar:
    maps = np.array(stored["maps"], dtype=float)
    examples = np.array(stored["examples"], dtype=float).reshape(-1, inputs)
    if maps.ndim != 3 or maps.shape[2] != features + 1 or not np.isfinite(np.r_[maps.ravel(), examples.ravel()]).all():
        raise ValueError("its familiar inputs do not match its inputs")
    return Familiar(maps, examples)


def _member(stored: Any, features: int, outputs: int) -> Member:
    if stored["activation"] not in ACTIVATIONS:
        raise ValueError(f"there is no activation {stored['activation']!r}")
    hidden = [len(layer[0]) for layer in stored["layers"][:-1]]
    network = Network((features, *hidden, outputs), stored["activation"])
    return Member(network, network.pack(stored["layers"]))


def _variable(stored: Any) -> Variable:
    """Every field is converted, since some of them are written into exported code."""
    variable = Variable(
        column=str(stored["column"]),
        low=number(stored["low"]),
        high=number(stored["high"]),
        kind=str(stored["kind"]),
        unit=str(stored["unit"]),
        categories=tuple(map(str, stored["categories"])),
        fill=None if stored["fill"] is None else number(stored["fill"]),
        lag=int(stored["lag"]),
        knee=number(stored["knee"]),
        shares=tuple(map(number, stored["shares"])),
        codes=tuple(map(number, stored["codes"])),
        formula=str(stored["formula"]),
        margin_below=number(stored["margin_below"]),
        margin_above=number(stored["margin_above"]),
        floor=None if stored["floor"] is None else number(stored["floor"]),
        ceiling=None if stored["ceiling"] is None else number(stored["ceiling"]),
        gives_season=bool(stored["gives_season"]),
        label_type=str(stored.get("label_type", "text")),
        digits=digits_from(stored.get("digits", "")),
    )
    count = len(variable.categories)
    is_sound = (
        variable.kind in (("category",) if count else ("number", "time"))
        and variable.label_type in LABEL_TYPES
        and variable.low <= variable.high
        and min(variable.lag, variable.margin_below, variable.margin_above) >= 0
        and len(variable.shares) == count
        and (not count or (variable.low, variable.high, variable.knee) == (0, count - 1, 0))
        and (not count or variable.fill is None or variable.fill in range(count))
    )
    if not is_sound:
        raise ValueError(f"what it says of “{variable.column}” does not agree with itself")
    return variable
