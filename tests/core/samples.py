"""Problems with known answers, and small data, that several test files share."""

import numpy as np

import descentlab as dl
from descentlab.optimise.objective import LeastSquares, TwiceDifferentiable
from descentlab.reading.table import Column, Table

SINCOS_X = np.linspace(-np.pi, np.pi, 42)
SINCOS_Y = np.sin(SINCOS_X) * np.cos(2 * SINCOS_X)
AWKWARD_NAMES = ("=1+1", "a*/b", "<b>x", "50%_a", "温度", "end\\", "two\nlines", "{=2}")


class SumOfSquares(LeastSquares, TwiceDifferentiable):
    """Any residual function as an objective. Its Jacobian is exact, by complex steps. It counts its calls."""

    def __init__(self, residuals, start):
        self.residuals, self.start, self.calls = residuals, np.array(start, float), 0
        self.observations = len(residuals(self.start))

    def jacobian(self, w):
        return np.transpose([self.residuals(w + 1e-30j * axis).imag / 1e-30 for axis in np.eye(len(w))])

    def gradient(self, w):
        return self.jacobian(w).T @ self.residuals(w)

    def _counted(self, value):
        self.calls += 1
        return value

    def cost(self, w):
        return self._counted(float(np.sum(self.residuals(w) ** 2) / 2))

    def cost_and_gradient(self, w):
        return self.cost(w), self.gradient(w)

    def gauss_newton(self, w):
        return self._counted(self.jacobian(w).T @ self.jacobian(w))

    def gauss_newton_diagonal(self, w):
        return self.gauss_newton(w).diagonal()

    def hessian(self, w):
        rows = np.array([self.gradient(w + 1e-5 * e) - self.gradient(w - 1e-5 * e) for e in np.eye(len(w))]) / 2e-5
        return self._counted((rows + rows.T) / 2)

    def hessian_product(self, w, v):
        return self.hessian(w) @ v


def quadratic(size=4, seed=0):
    """The objective and its minimum, at which the cost is 0."""
    random = np.random.default_rng(seed)
    matrix, answer = random.normal(size=(3 * size, size)), random.normal(size=size)
    return SumOfSquares(lambda w: matrix @ (w - answer), np.zeros(size)), answer


def rosenbrock():
    return SumOfSquares(lambda w: np.array([10 * (w[1] - w[0] ** 2), 1 - w[0]]), [-1.2, 1])


def friedman(rows, noise=0.5, seed=0):
    random = np.random.default_rng(seed)
    X = random.uniform(size=(rows, 5))
    y = 10 * np.sin(np.pi * X[:, 0] * X[:, 1]) + 20 * (X[:, 2] - 0.5) ** 2 + 10 * X[:, 3] + 5 * X[:, 4]
    return X, y + noise * random.normal(size=rows)


def table(**columns):
    def column(name, values):
        values = np.asarray(values)
        kind = {"M": "time", "U": "category", "O": "category"}.get(values.dtype.kind, "number")
        return Column(name, kind, values.astype({"number": float, "category": object}.get(kind, values.dtype)))

    return Table(tuple(column(name, values) for name, values in columns.items()), "made up")


def sunspots():
    years = dl.built_in_table("sunspots")
    return dl.prepare(years, target="Sunspots", inputs=[], time="Year", split="Period", lags=12, scaling=False)


def write_plant(path, rows=80):
    random = np.random.default_rng(0)
    temperature, pressure = random.uniform(20, 90, rows), random.uniform(1, 5, rows)
    catalyst = random.choice(["iron", "nickel"], rows)
    amount = 40 * np.exp(-(((temperature - 60) / 25) ** 2)) + 3 * pressure + 5 * (catalyst == "iron")
    cells = zip(temperature, pressure, catalyst, amount + random.normal(0, 0.5, rows), strict=True)
    lines = [f"{a:.1f},{b:.2f},{c},{d:.2f}" for a, b, c, d in cells]
    path.write_text("\n".join(["Temperature,Pressure,Catalyst,Yield", *lines]) + "\n")
    return path


def write_cooling(path):
    seconds = np.arange(0, 600, 15)
    degrees = 65 * np.exp(-seconds / 180) + 21 + np.random.default_rng(0).normal(0, 2, len(seconds))
    lines = [f"{second},{degree:.1f}" for second, degree in zip(seconds, degrees, strict=True)]
    path.write_text("\n".join(["Time (s),Temperature (°C)", *lines]) + "\n", encoding="utf-8")
    return path


def write_ward(path):
    """Pills gives the class away, and Well is the class under other labels."""
    x = np.random.default_rng(0).normal(size=(120, 3))
    ill = (x.sum(axis=1) > 0.8).astype(int)
    lines = [f"{x[i, 0]:.2f},{x[i, 1]:.2f},{ill[i] * (1 + i % 3)},{['yes', 'no'][ill[i]]},{ill[i]}" for i in range(120)]
    path.write_text("\n".join(["Sugar,Mass,Pills,Well,Outcome", *lines]))
    return path


def write_across(path):
    """Two inputs and their sum, with a sample in each column."""
    inputs = np.random.default_rng(0).random((2, 30))
    np.savetxt(path, [*inputs, inputs.sum(axis=0)], "%.4f", ",")
    return path


def write_two_tables(path):
    heating = [f"{2 * row}\t{80 - 60 * 0.9**row:.2f}" for row in range(40)]
    spectrum = [f"{10 * row + 10}\t{1 / (row + 1):.3f}\t{row**0.5:.3f}" for row in range(20)]
    path.write_text("\n".join(["Time\tHeat", *heating, "Freq\tGain\tPhase", *spectrum]))
    return path
