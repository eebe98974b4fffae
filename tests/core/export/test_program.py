"""The program is the model, and a new formula needs no change to any printer."""

from dataclasses import replace

import numpy as np
import pytest
from consumers import BY_SUFFIX, Result, assert_agrees, assert_close, expected
from made_models import linked_case, made_category, made_model

from descentlab.data.variables import Variable
from descentlab.export import c, elementwise, evaluate, excel_columns, fortran, latex, matlab, onnx, python
from descentlab.export.formulas import PRIMITIVES, Vector, call, where
from descentlab.export.program import program_of
from descentlab.network.activations import ACTIVATIONS


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_the_program_gives_what_the_model_gives(activation):
    number = Variable("a", 0.0, 10.0, fill=4.0, codes=(-999.0,), knee=2.0)
    model = made_model(number, made_category("b", "p", "q"), hidden=(3, 2), activation=activation)
    model = replace(model, members=model.members + made_model(*model.inputs, hidden=()).members)
    raw = np.array([[1, 0], [-50, 1], [-999, 5], [3, np.nan], [np.nan, np.nan]])
    program = program_of(model)
    vectors = evaluate.evaluate(program.operations, {"x": raw})
    np.testing.assert_array_equal(vectors["flag"], model.input_flags(raw))
    np.testing.assert_array_equal(vectors[program.row_flags.vector.name][:, 0], model.row_flags(raw))
    np.testing.assert_allclose(vectors["y"], model.outputs(raw), rtol=1e-12)


def test_a_prediction_does_not_pay_for_the_row_s_flags():
    model, raw = linked_case()
    program = program_of(model)
    vectors = evaluate.evaluate([*program.preparing, *program.predicting], {"x": raw})
    assert program.nearest.result.name not in vectors
    assert_close(vectors["y"], expected(model, raw).predictions)


def test_every_language_spells_every_primitive():
    tables = [printer.SPELLING.forms for printer in (excel_columns, fortran, latex, matlab, python)]
    tables += [c.DOUBLE.spelling.forms, c.SINGLE.spelling.forms]
    for table in (*tables, onnx.NODES, evaluate.FUNCTIONS):
        assert PRIMITIVES - set(table) == set()


def test_brackets_are_written_only_where_they_are_needed():
    a = Vector("a", 1)[0]
    difference = call("subtract", a, 1)
    written = {
        call("subtract", difference, difference): "a - 1.0 - (a - 1.0)",
        call("negate", difference): "-(a - 1.0)",
        call("divide", a, call("multiply", a, -2)): "a / (a * (-2.0))",
        call("max", call("max", a, 0), 1): "(a < 0.0 ? 0.0 : a) < 1.0 ? 1.0 : (a < 0.0 ? 0.0 : a)",
    }
    assert [c.DOUBLE.spelling.write(formula, lambda _: "a") for formula in written] == list(written.values())


@pytest.mark.parametrize("suffix", [".py", ".c", ".m", ".f90", ".onnx", ".xlsx"])
def test_a_new_elementwise_step_reaches_a_language_with_no_change_to_its_printer(suffix, tmp_path, monkeypatch):
    in_units = elementwise.in_units

    def capped_root(value, centre, scale):
        root = call("sqrt", in_units(value, centre, scale))
        return where(call("greater", root, cap), cap, root)

    model = made_model(Variable("a", 0.0, 10.0))
    raw = np.arange(5.0)[:, None]
    plain = expected(model, raw)
    cap = float(np.median(np.sqrt(plain.predictions)))
    outputs = model.outputs
    monkeypatch.setattr(elementwise, "in_units", capped_root)
    monkeypatch.setitem(vars(model), "outputs", lambda rows: np.minimum(np.sqrt(outputs(rows)), cap))
    assert_agrees(BY_SUFFIX[suffix](model, tmp_path, raw), Result(model.outputs(raw), plain.flags))
