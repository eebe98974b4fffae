"""An equation's exports run in their real consumers, and agree with the model even where it has no value."""

import re

import numpy as np
import pytest
from consumers import (
    BY_SUFFIX,
    STRICT_C,
    as_cells,
    assert_agrees,
    calculated_sheets,
    expected,
    require,
    run,
    under,
    workbook_results,
)

import descentlab as dl
from descentlab.data.expressions import FUNCTIONS

X = np.linspace(0.05, 0.95, 30)
NOISE = 0.01 * np.random.default_rng(0).normal(size=30)


def every_function():
    """All but those that refuse negative numbers, which `logarithmic` has."""
    arguments = {"min": "u, v", "max": "u, v", "pow": "u, v", "mod": "u, v", "atan2": "v, u", "where": "u > v, u, v"}
    terms = [f"{name}({arguments.get(name, 'u')})" for name in FUNCTIONS if name not in ("log", "ln", "log10", "log2")]
    signed = [term for term in terms if not term.startswith(("sqrt", "pow"))]
    text = "a*(" + " + ".join(signed) + ") + b*(u <= v) + (u >= 0.5)*u^-3 + 2^v + (u < v)*v^9 + round(4*v) + u%0.3"
    model = dl.fit_equation(text, {"u": X, "v": X[::-1]}, 5 + NOISE, fixed={"b": 2})
    return model, np.array([[0.3, 0.6], [0.5, 0.5], [-0.4, -0.375], [0.7, -0.625], [-0.83, 0.2], [2, 1], [np.nan, 1]])


def hill():
    """A dose of 0 divides by 0, and yet has a response. A negative one has none."""
    y = 2 + 5 / (1 + (0.4 / X) ** 1.7) + NOISE
    name = "Dose_\\end{x} */ 雪 %"
    model = dl.fit_equation(f"d + a/(1 + (c/[{name.replace(chr(92), 2 * chr(92))}])^n)", {name: X}, y)
    return model, np.array([[0.3], [0], [-1], [40], [np.nan]])


def logarithmic():
    columns = {"u": X, "v": np.cos(9 * X) + 2, "Life": 10 ** (1 + X + NOISE)}
    model = dl.fit_equation("log10(Life) = a + b*log2(u)/v + c*sqrt(u)^v + ln(v) - log10(v)/exp(u)", columns)
    return model, np.array([[0.3, 2], [0, 2], [-1, 2], [0.5, 0], [0.5, np.nan], [3, 1.5]])


@pytest.fixture(scope="module")
def cases():
    return [every_function(), hill(), logarithmic()]


@pytest.mark.parametrize("suffix", [".py", ".c", ".m", ".f90", ".onnx"])
def test_code_agrees_with_the_model(suffix, cases, tmp_path):
    for model, raw in cases:
        wanted = expected(model, raw)
        assert 0 < np.isnan(wanted.predictions).sum() < len(raw) - 1
        assert_agrees(BY_SUFFIX[suffix](model, tmp_path, raw), wanted)


def test_c_in_single_precision_keeps_its_stated_error(cases, tmp_path):
    require("cc")
    model, _ = cases[1]
    stated = float(re.search(r"within (\S+)", model.export(tmp_path / "fit.c", single=True))[1])
    main = (
        'int main(void) { float x[] = {0}, y[1]; for (; *x < 1; *x += 0.25f) { predict(x, y); printf("%.9g ", *y); } }'
    )
    (tmp_path / "main.c").write_text(f'#include <stdio.h>\n#include "fit.c"\n{main}\n')
    run(tmp_path, *STRICT_C, "main.c", "-o", "main", "-lm")
    found = np.array(run(tmp_path, tmp_path / "main").split(), float)
    np.testing.assert_allclose(found, model.predict([0, 0.25, 0.5, 0.75]), atol=stated, rtol=0)


def test_the_workbook_has_the_predictions_and_their_intervals(cases, tmp_path):
    typed = [(model, as_cells(model, raw)) for model, raw in cases]
    sheets = calculated_sheets(typed, tmp_path)
    for (model, raw), sheet, found in zip(cases, sheets, workbook_results(typed, sheets), strict=True):
        wanted = expected(model, raw)
        assert_agrees(found, wanted)
        known = ~np.isnan(wanted.predictions[:, 0])
        for side, ends in zip(("low", "high"), model.interval(raw, wanted.predictions, 0.95), strict=True):
            shown = np.array(under(sheet, f"{model.targets[0].name}, {side}", len(raw)), object)
            np.testing.assert_allclose(shown[known].astype(float), ends[known, 0], rtol=1e-9)


def test_latex_compiles_and_has_the_equation(cases, tmp_path):
    require("pdflatex")
    for model, _ in cases:
        model.export(tmp_path / "fit.tex")
        run(tmp_path, "pdflatex", "-interaction=nonstopmode", "-halt-on-error", "fit.tex")
    source = (tmp_path / "fit.tex").read_text(encoding="utf-8")
    assert r"\log_{10}\left(\text{Life}\right) = {a} + \frac{{b}\, \log_{2}\left({u}\right)}{{v}}" in source
    assert f"{{a}} &= {model.parameters['a']!r}" in source


@pytest.mark.parametrize("suffix", [".py", ".c", ".m", ".f90"])
def test_the_code_of_an_equation_has_nothing_of_a_network(suffix, cases, tmp_path):
    model, _ = cases[2]
    model.export(path := tmp_path / f"fit{suffix}")
    assert re.findall(r"bias|layer", path.read_text(encoding="utf-8")) == []
