"""Models with inputs, targets and labels of an exact kind, for the tests of exports."""

from dataclasses import replace

import numpy as np
from samples import AWKWARD_NAMES, table

import descentlab as dl
from descentlab.data.classes import Classes
from descentlab.data.coding import Linked, Standardised
from descentlab.data.links import PLAIN, Link
from descentlab.data.scaling import Scaling
from descentlab.data.variables import Variable
from descentlab.model.model import Member, Model
from descentlab.network.layout import Network

AWKWARD_LABELS = (
    *AWKWARD_NAMES,
    'say "hi"',
    "it's",
    "/* ??/",
    "$name & {0}",
    " 01 ",
    "<r>&</r>",
    "é🙂" + "long" * 1100,
)


def made_model(*inputs, hidden=(3,), activation="tanh"):
    """A model of these variables with random weights, for tests that need inputs of an exact kind."""
    spans = [(0, 1) if v.categories else (v.low, v.high) for v in inputs for _ in v.features]
    low, high = np.array(spans, dtype=float).T
    network = Network((len(spans), *hidden, 1), activation)
    weights = np.random.default_rng(0).normal(size=network.n_weights) / len(spans) ** 0.5
    x_scaling = Scaling((low + high) / 2, high - low)
    coding = Standardised(Scaling(np.array([50.0]), np.array([10.0])))
    return Model(inputs, (Variable("Yield", 20.0, 80.0),), x_scaling, coding, (Member(network, weights),))


def made_category(name, *categories, fill=0.0):
    shares = (1 / len(categories),) * len(categories)
    return Variable(name, 0.0, len(categories) - 1.0, "category", "", categories, fill, shares=shares)


def made_classifier(labels, label_type="text"):
    """A mean of ReLU networks with random weights. Its inputs are a plain number, a long-tailed one and a category."""
    inputs = (
        Variable("Age", 0.0, 10.0),
        Variable("Dose", 0.0, 10.0, fill=4.0, knee=2.0),
        made_category("Ward", "p", "q"),
    )
    coding = Classes(len(labels))
    random = np.random.default_rng(0)
    networks = [Network((4, *hidden, coding.width), "relu") for hidden in ((5, 4), (6,))]
    members = tuple(Member(network, random.normal(size=network.n_weights)) for network in networks)
    target = made_category("Kind", *labels, fill=None)._replace(label_type=label_type)
    return replace(made_model(*inputs), targets=(target,), coding=coding, members=members)


def linked_case():
    """A model with a log, a logit, a bounded and a free target, and rows from familiar to absurd.

    Its two numbers go together in training, so that each can be usual in a row that is not.
    """
    random = np.random.default_rng(0)
    heat = random.uniform(0, 10, 600)
    load = heat + random.normal(0, 0.4, 600)
    load[::40] = np.nan
    noisy = heat + random.normal(size=(4, 600)) * (0.1 + heat / 20)
    targets = {"Rate": np.exp(noisy[0] - 5), "Yield": 100 / (1 + np.exp(5 - noisy[1]))}
    targets |= {"Wear": np.abs(noisy[2]), "Drift": noisy[3] - 5}
    inputs = {"Heat": heat, "Load": load, "Metal": random.choice(["iron", "zinc"], 600)}
    data = dl.prepare(table(**inputs, **targets), target=list(targets), inputs=list(inputs), validation=0.4)
    model = dl.train(data, hidden=(), max_epochs=3).model
    links = Link("log", -0.01), Link("logit", -0.5, 100.5), PLAIN, PLAIN
    bounds = (0.0, None), (0.0, 100.0), (0.0, 12.0), (None, None)
    coding = Linked(links, Scaling(np.array([0.0, 0, 5, 0]), np.full(4, 3.0)))
    model = replace(
        model,
        coding=coding,
        targets=tuple(
            t._replace(floor=low, ceiling=high) for t, (low, high) in zip(model.targets, bounds, strict=True)
        ),
    )
    widened = model.inputs[0]._replace(margin_below=0.25, margin_above=0.5)
    model = replace(model, inputs=(widened, *model.inputs[1:]))
    low, high = widened.usual_range
    rows = [[heat, load, 0] for heat in (0.5, 3, 5, 7, 9.5) for load in (0.5, 3.5, 4.5, 6.5, 9.5)]
    rows += [[low, 0, 1], [high, 10, 1], [low - 1e-6, 0, 1], [high + 1e-6, 10, 1], [-8, -8, 0], [16, 16, 0]]
    rows += [[5, 5, -1], [1, 9, -1], [1, np.nan, 0], [5, 5, np.nan], [np.nan] * 3]
    rows += [[size, size, 0] for size in (1e4, -1e4, 1e200, -1e200)]
    return model, np.array(rows)
