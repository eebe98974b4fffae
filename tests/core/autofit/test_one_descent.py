import numpy as np

from descentlab.autofit.one_descent import Effort, effort_for_numbers
from descentlab.network.layout import Network
from descentlab.network.losses import Squared
from descentlab.network.squares_cost import SquaresCost
from descentlab.network.sweep import Block
from descentlab.optimise.driver import minimise
from descentlab.optimise.methods.auto import Auto
from descentlab.optimise.stopping import Stopping


def problem(noise, decay):
    random = np.random.default_rng(0)
    x = random.normal(size=(200, 3))
    y = np.sin(x[:, :1]) + x[:, 1:2] * x[:, 2:] / 3 + noise * random.normal(size=(200, 1))
    network = Network((3, 10, 1), "softplus")
    return SquaresCost(network, [Block.of(x, y)], Squared(), decay), 0.5 * random.normal(size=network.n_weights)


def test_short_descents_in_a_narrow_valley_get_as_far_as_one_long_one():
    cost, start = problem(noise=0.0, decay=1e-9)
    weights, damping = start, 0.0
    for _ in range(12):
        weights, damping, _ = Effort(Auto(), Stopping(max_epochs=5), 1.0).descend(cost, weights, damping)
    long = minimise(cost, start, Auto(), Stopping(max_epochs=60))
    assert cost.cost(weights) < 2 * long.history["cost"][-1]


def test_a_well_rounded_cost_is_left_early_and_near_its_minimum():
    cost, start = problem(noise=0.5, decay=1.0)
    stopping = Stopping(max_epochs=200)
    least = minimise(cost, start, Auto(), stopping).history["cost"][-1]
    end = Effort(Auto(), stopping, 1.0).descend(cost, start, 0.0)
    assert (1 + 1e-6) * least < cost.cost(end.weights) < 1.03 * least
    assert end.work == 1.0


def test_a_wide_network_with_a_heavy_decay_comes_near_its_minimum_without_a_solve(monkeypatch):
    random = np.random.default_rng(0)
    x = random.normal(size=(600, 25))
    y = np.tanh(x[:, :1] + x[:, 1:2]) + 0.7 * random.normal(size=(600, 1))
    network = Network((25, 12, 1), "softplus")
    cost = SquaresCost(network, [Block.of(x, y)], Squared(), 8.0)
    start = 0.2 * random.normal(size=network.n_weights)
    least = minimise(cost, start, Auto(), Stopping(max_epochs=200)).history["cost"][-1]
    monkeypatch.delattr("descentlab.optimise.methods.auto.Curvature")
    end = effort_for_numbers(network, Squared(), cost.decay, 600, 20).descend(cost, start, 0.0)
    assert cost.cost(end.weights) < 1.02 * least
