"""Other libraries at their best: analytic derivatives, tolerances off, stopped at the first value under the goal.

Each peer takes a case, starting weights and `check`, which it calls with every SSE and which raises to end it.
"""

import numpy as np
import torch
import torch_levenberg_marquardt as tlm
from scipy.optimize import least_squares, minimize
from sklearn.neural_network import MLPRegressor

MANY = 10**6


class Plain:
    """The network as a careful numpy user would write it."""

    def __init__(self, case, weights, check):
        self.X, self.y, self.check = case.X, case.y, check
        self.shapes = [w.shape for w in weights]
        ends = np.cumsum([w.size for w in weights])
        self.spans = [slice(end - w.size, end) for w, end in zip(weights, ends, strict=True)]
        self.start = np.concatenate(weights, axis=None)

    def forward(self, w):
        layers = [w[span].reshape(shape) for span, shape in zip(self.spans, self.shapes, strict=True)]
        signals = [self.X]
        for layer in layers[:-1]:
            signals.append(np.tanh(signals[-1] @ layer[1:] + layer[0]))
        return layers, signals

    def residuals(self, w):
        layers, signals = self.last = self.forward(w)
        self.at = w.copy()
        residuals = (signals[-1] @ layers[-1][1:] + layers[-1][0] - self.y).ravel()
        self.sse = residuals @ residuals
        self.check(self.sse)
        return residuals

    def cost_and_gradient(self, w):
        delta = self.residuals(w).reshape(self.y.shape)
        (layers, signals), parts = self.last, []
        for i in reversed(range(len(layers))):
            parts = [delta.sum(0), (signals[i].T @ delta).ravel(), *parts]
            if i:
                delta = (delta @ layers[i][1:].T) * (1 - signals[i] ** 2)
        return self.sse / 2, np.concatenate(parts)

    def jacobian(self, w):
        layers, signals = self.last if np.array_equal(w, self.at) else self.forward(w)
        rows, outputs = self.y.shape
        delta, parts = np.broadcast_to(np.eye(outputs), (rows, outputs, outputs)), []
        for i in reversed(range(len(layers))):
            parts = [delta, (signals[i][:, None, :, None] * delta[:, :, None, :]).reshape(rows, outputs, -1), *parts]
            if i:
                delta = (delta.reshape(rows * outputs, -1) @ layers[i][1:].T).reshape(rows, outputs, -1)
                delta *= 1 - signals[i][:, None, :] ** 2
        return np.concatenate(parts, axis=2).reshape(rows * outputs, -1)


def scipy_least_squares(method):
    def run(case, weights, check):
        net = Plain(case, weights, check)
        if (method == "lm" and case.y.size < net.start.size) or case.y.size * net.start.size > 2e7:
            return
        tight = dict.fromkeys(("ftol", "xtol", "gtol"), 1e-15)
        # x_scale=1 suits networks, and is several times faster here than scaling by the Jacobian.
        least_squares(net.residuals, net.start, net.jacobian, method=method, x_scale=1.0, max_nfev=MANY, **tight)

    return run


def scipy_minimize(method, **options):
    def run(case, weights, check):
        net = Plain(case, weights, check)
        settings = {"gtol": 0, "maxiter": MANY} | options
        minimize(net.cost_and_gradient, net.start, jac=True, method=method, options=settings)

    return run


def scikit_learn(case, weights, check):
    class Started(MLPRegressor):
        def _init_coef(self, fan_in, fan_out, dtype):
            layer = next(remaining)
            return layer[1:].copy(), layer[0].copy()

        def _loss_grad_lbfgs(self, *args):
            loss, gradient = super()._loss_grad_lbfgs(*args)
            check(2 * loss * case.y.size)
            return loss, gradient

    remaining = iter(weights)
    shape = {"hidden_layer_sizes": case.hidden, "activation": "tanh"}
    net = Started(**shape, solver="lbfgs", alpha=0, tol=0, max_iter=MANY, max_fun=MANY)
    net.fit(case.X, case.y.squeeze())


def _torch_net(case, weights, dtype):
    modules = []
    for w in weights:
        linear = torch.nn.Linear(len(w) - 1, w.shape[1], dtype=dtype)
        linear.weight.data, linear.bias.data = (
            torch.tensor(w[1:].T.copy(), dtype=dtype),
            torch.tensor(w[0], dtype=dtype),
        )
        modules += [linear, torch.nn.Tanh()]
    return (torch.nn.Sequential(*modules[:-1]), torch.tensor(case.X, dtype=dtype), torch.tensor(case.y, dtype=dtype))


def torch_lbfgs(case, weights, check):
    net, X, y = _torch_net(case, weights, torch.float32)
    off = {"tolerance_grad": 0, "tolerance_change": 0}
    optimiser = torch.optim.LBFGS(
        net.parameters(), max_iter=MANY, history_size=20, line_search_fn="strong_wolfe", **off
    )

    def closure():
        optimiser.zero_grad()
        sse = (net(X) - y).square().sum()
        check(sse.item())
        sse.backward()
        return sse

    optimiser.step(closure)


def torch_lm(case, weights, check):
    net, X, y = _torch_net(case, weights, torch.float32)
    trainer = tlm.training.LevenbergMarquardtModule(
        net, solve_method="solve", max_batch_size=20_000 if len(X) > 20_000 else None
    )
    while True:
        _, loss, stop, _ = trainer.training_step(X, y)
        check(float(loss) * case.y.size)
        if stop:
            return


PEERS = {
    "SciPy lm": scipy_least_squares("lm"),
    "SciPy BFGS": scipy_minimize("BFGS"),
    "SciPy L-BFGS-B": scipy_minimize("L-BFGS-B", ftol=0, maxfun=MANY),
    "SciPy trf": scipy_least_squares("trf"),
    "scikit-learn": scikit_learn,
    "PyTorch LBFGS": torch_lbfgs,
    "torch-lm": torch_lm,
}
SAME_KIND = {
    "bfgs": PEERS["SciPy BFGS"],
    "lbfgs": PEERS["SciPy L-BFGS-B"],
    "cg-pr": scipy_minimize("CG"),
    "lm": PEERS["SciPy lm"],
}
