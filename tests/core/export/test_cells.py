"""What people type into the workbook, or pass to the Python export, is read as the model would read it."""

import re
import runpy
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pytest
from consumers import (
    ErrorValue,
    Percentage,
    Result,
    assert_agrees,
    expected,
    run_python_cells,
    run_workbooks,
    workbook_answers,
)
from made_models import made_category, made_model

import descentlab as dl
from descentlab.data.variables import Variable
from descentlab.model.flags import Flag
from descentlab.model.rows.spellings import NUMBER_MARKS
from descentlab.reading.values.cells import is_mark

MISSING = np.nan
UNKNOWN = -1
UNREADABLE = None
OTHER = Variable("Other", 0.0, 1.0, fill=0.5)
MARCH_31 = 19_813  # Of 2024, in days since 1970.


def each(meaning, *cells):
    return [(cell, meaning) for cell in cells]


# For each kind of input: a variable, and cells with the raw value that each stands for.
KINDS = {
    "words": (
        made_category("Catalyst", "Iron", "Nickel", "Pt on C", "6-10", "TRUE", "a*", "No."),
        [
            *each(1, "Nickel", "nickel", "Nickel ", " NICKEL", "nickel.", "Nickel\xa0", "Nickel\n"),
            *each(2, "Pt  on\xa0C", "pt\ton c"),
            *each(3, "6-10"),
            *each(4, True, "true", 1, "Y"),
            *each(5, "a*", "A*"),
            *each(6, "no", "NO.", False),
            *each(UNKNOWN, "cobalt", 2, date(2026, 6, 10), "*", "Ir?n", "ab", "N.ckel", "-", "none", "~*"),
            *each(UNKNOWN, ErrorValue("#DIV/0!")),
            *each(MISSING, None, "  ", "NA", "n/a", "?", "\\N", "<NA>", ErrorValue("#N/A")),
        ],
    ),
    "words that differ little": (
        made_category("Genotype", "AA", "Aa", "NA", "b", "x  y", "x y", "p\xa0q", "<r>&</r>"),
        [
            *each(0, "AA"),
            *each(1, "Aa "),
            *each(2, "NA", "na"),
            *each(3, "B"),
            *each(4, "x  y"),
            *each(5, "x y", "x   y"),
            *each(6, "p q", "p\xa0q"),
            *each(7, "<r>&</r>"),
            *each(UNKNOWN, "aa", "b.", "X Y"),
            *each(MISSING, "N/A"),
        ],
    ),
    "numerals": (
        made_category("Line", "01", "02", "2", "A3", "1.5", "07", "7.0", "0"),
        [
            *each(0, "01", "1", 1, 1.0, "1.0", True),
            *each(1, "02"),
            *each(2, "2", 2),
            *each(4, 1.5, "1.50"),
            *each(7, 0, "00", False),
            *each(UNKNOWN, 3, 7, "2.0", "Y", "100%", "1,5", "e", "."),
            *each(MISSING, None),
        ],
    ),
    "yes and no": (
        made_category("Smoker", "No", "Yes"),
        [
            *each(1, "Yes", "Y", " y", "T", "TRUE", "True.", True, 1, "1"),
            *each(0, "no", "N", "f", False, 0, "0"),
            *each(UNKNOWN, "Ye", "Y.", 2, "01"),
            *each(MISSING, None, "NA"),
        ],
    ),
    "letters": (
        made_category("Grade", "F", "N", "T"),
        [*each(2, "t", "yes", True), *each(UNKNOWN, "Y", 1, "no", False)],
    ),
    "number": (
        Variable("Mass", 0.0, 1000.0, unit="kg", fill=300.0, codes=(-999.0,)),
        [
            *each(500, 500, "500", " 500 ", "500\xa0", "+500", "5e2", "5E+2", "500.", "500 kg", "500kg"),
            *each(0.5, ".5", "5e-1"),
            *each(-5, "-5", -5, "−5"),
            *each(0, 0, "0"),
            *each(MISSING, None, " ", "NA", "n/a", "-", "?", "NaN", -999, "-999", ErrorValue("#N/A")),
            *each(UNREADABLE, "heavy", True, False, "500 g", "500 KG", "kg", "1,5", "1,500", "6-10", "5:00", "12%"),
            *each(UNREADABLE, "5 00", "1.2.3", "e", "+", "5e", "5-", "5+", "--5", "inf", "1_0", "1e999", "(5)"),
            *each(UNREADABLE, ErrorValue("#DIV/0!"), ErrorValue("#VALUE!")),
        ],
    ),
    "number with no fill": (
        Variable("Depth", 0.0, 10.0),
        [*each(5, 5, "5"), *each(MISSING, None, "-"), *each(UNREADABLE, "5 m", True)],
    ),
    "percentage": (
        Variable("Moisture", 0.0, 30.0, unit="%", fill=10.0),
        [*each(12, 12, "12", "12%", "12 %", Percentage(0.12)), *each(0.12, 0.12), *each(30, Percentage(0.3))],
    ),
    "money": (Variable("Price", 0.0, 30.0, unit="$"), [*each(20, "$20", "20 $"), *each(UNREADABLE, "€20", "$")]),
    "date": (
        Variable("Day", MARCH_31 + 1 / 24, MARCH_31 + 100.0, "time", fill=MARCH_31 + 9.0),
        [
            *each(MARCH_31, date(2024, 3, 31), "2024-03-31", " 2024-03-31 "),
            *each(MARCH_31 + 1 / 24, datetime(2024, 3, 31, 1), "2024-03-31 01:00", "2024-03-31T01:00:00"),
            *each(MISSING, None, "NA"),
            *each(UNREADABLE, "3/4/2024", "31.03.2024", "2024-13-45", "20240331", "5:00", "soon", True),
        ],
    ),
    "clock": (
        Variable("Start", 5 / 24, 1.25, "time", "time of day", fill=0.5),
        [
            *each(5 / 24, time(5), timedelta(hours=5), "5:00", "05:00:00"),
            *each(26.5 / 24, timedelta(hours=26.5), "26:30"),
            *each(0, time(0)),
            *each(MISSING, None, "-"),
            *each(UNREADABLE, "5", "noon", "2024-03-31 05:00", True),
        ],
    ),
}


def model_of(kind):
    variable, _ = KINDS[kind]
    return made_model(variable, OTHER)


def rows_of(kind):
    _, pairs = KINDS[kind]
    return [[cell, 0.25] for cell, _ in pairs]


def assert_read_rightly(found, kind):
    _, pairs = KINDS[kind]
    wrong = []
    for (cell, meaning), prediction, flags in zip(pairs, found.predictions, found.flags, strict=True):
        if meaning is UNREADABLE:
            wanted = Result(np.array([[np.nan]]), np.array([Flag.UNREADABLE]))
        else:
            wanted = expected(model_of(kind), np.array([[meaning, 0.25]]))
        if not np.allclose(prediction, wanted.predictions, rtol=1e-10, equal_nan=True) or flags != wanted.flags[0]:
            wrong.append((cell, prediction.item(), int(flags), wanted.predictions.item(), int(wanted.flags[0])))
    assert wrong == []


@pytest.fixture(scope="module")
def calculated(tmp_path_factory):
    cases = [(model_of(kind), rows_of(kind)) for kind in KINDS]
    return dict(zip(KINDS, run_workbooks(cases, tmp_path_factory.mktemp("books")), strict=True))


@pytest.mark.parametrize("kind", KINDS)
def test_the_workbook_reads_cells(kind, calculated):
    assert_read_rightly(calculated[kind], kind)


@pytest.mark.parametrize("kind", KINDS)
def test_python_reads_cells(kind, tmp_path):
    def in_python(cell):
        if isinstance(cell, Percentage):
            return f"{cell.fraction:.0%}"
        return cell.text if isinstance(cell, ErrorValue) else cell

    rows = [list(map(in_python, row)) for row in rows_of(kind)]
    assert_read_rightly(run_python_cells(model_of(kind), tmp_path, rows), kind)


@pytest.mark.parametrize("kind", [kind for kind, (variable, _) in KINDS.items() if variable.categories])
def test_the_model_matches_categories_as_its_exports_do(kind):
    _, pairs = KINDS[kind]
    pairs = [(cell, meaning) for cell, meaning in pairs if not isinstance(cell, ErrorValue)]
    column = KINDS[kind][0].column
    found = [model_of(kind).raw({column: [cell], "Other": [0.25]})[0, 0] for cell, _ in pairs]
    np.testing.assert_array_equal(found, [meaning for _, meaning in pairs])


def test_an_export_flags_quoted_text_that_only_the_model_matches(tmp_path):
    model = model_of("yes and no")
    assert model.flags({"Smoker": ["'Yes'"], "Other": [0.25]}).tolist() == [0]
    assert run_python_cells(model, tmp_path, [["'Yes'", 0.25]]).flags.tolist() == [Flag.UNKNOWN]


def test_python_takes_the_values_of_numpy_and_pandas(tmp_path):
    model = made_model(made_category("On", "FALSE", "TRUE"), KINDS["date"][0], OTHER)
    rows = [
        [np.True_, np.datetime64("2024-03-31T00:00:00.000000000"), np.float32(0.25)],
        [np.str_("false"), pd.Timestamp("2024-03-31"), Decimal("0.25")],
        [pd.NA, pd.NaT, np.int64(1)],
        {"Other": pd.NA, "Day": MARCH_31, "On": True},
        pd.Series({"Other": 1, "Day": None, "On": np.nan}),
    ]
    raw = [[1, MARCH_31, 0.25], [0, MARCH_31, 0.25], [np.nan, np.nan, 1], [1, MARCH_31, np.nan], [np.nan, np.nan, 1]]
    assert_agrees(run_python_cells(model, tmp_path, rows), expected(model, np.array(raw)))


def test_in_python_a_number_is_a_position_unless_the_caller_says_otherwise(tmp_path):
    made_model(made_category("Line", "01", "02")).export(tmp_path / "net.py")
    predict = runpy.run_path(str(tmp_path / "net.py"))["predict"]
    assert predict([1]) == predict(["02"]) != predict(["01"])
    assert predict([1], positions=False) == predict(["1"]) == predict(["01"])


def test_the_marks_are_those_of_a_file():
    assert [mark for mark in NUMBER_MARKS if not is_mark(mark)] == []


def test_warnings_name_their_inputs_also_in_a_wide_model(tmp_path):
    narrow = made_model(KINDS["words"][0], KINDS["number"][0])
    wide = made_model(*(OTHER._replace(column=f"Sensor {i}") for i in range(1, 171)), hidden=(1,))
    rows = [["cobalt", 2000], ["Iron", "heavy"], [" ", " "], [None, None], ["Iron", 1]]
    answers = workbook_answers([(narrow, rows), (wide, [[None, *[0.5] * 168, 2]])], tmp_path)
    shown = [answer for book in answers for answer in book]
    assert [warning for _, warning in shown] == [
        "Catalyst is a category that training never saw. Mass is outside the training range.",
        "Mass cannot be read.",
        "Catalyst is missing. Mass is missing.",
        "",
        "",
        "Sensor 1 is missing. Sensor 170 is outside the training range.",
    ]
    assert [predictions for predictions, _ in shown[1:4]] == [["#N/A"], ["#N/A"], [None]]
    formulas = [cell.value for cell in openpyxl.load_workbook(tmp_path / "book1.xlsx")["Predict"][5]]
    assert max(len(formula) for formula in formulas if isinstance(formula, str)) < 8192


def test_a_model_too_wide_for_a_sheet_is_refused(tmp_path):
    with pytest.raises(dl.DataError, match="a sheet has 16,384"):
        made_model(*[OTHER] * 3300, hidden=()).export(tmp_path / "net.xlsx")


@pytest.fixture(scope="module")
def every_kind(tmp_path_factory):
    model = made_model(*(variable for variable, _ in KINDS.values()), activation="softplus")
    model.export(path := tmp_path_factory.mktemp("book") / "net.xlsx")
    return model, path


def test_category_cells_are_text_and_offer_a_list_down_the_whole_sheet(every_kind):
    model, path = every_kind
    sheet = openpyxl.load_workbook(path)["Predict"]
    assert [cell.value for cell in sheet[4]][: len(model.inputs)] == [variable.label for variable in model.inputs]
    assert sheet["A5"].number_format == sheet["A24"].number_format == sheet.column_dimensions["A"].number_format == "@"
    assert "A5:A1048576" in [str(rule.sqref) for rule in sheet.data_validations.dataValidation]


def test_the_examples_are_stored_with_their_predictions(every_kind):
    model, path = every_kind
    sheet = openpyxl.load_workbook(path, data_only=True)["Predict"]
    rows = list(sheet.iter_rows(5, 7, 1, len(model.inputs) + 1, values_only=True))
    found = run_python_cells(model, path.parent, [row[:-1] for row in rows])
    assert_agrees(found, Result(np.array([row[-1:] for row in rows]), np.zeros(3, int)))


def test_only_functions_of_excel_2016_are_used(every_kind):
    _, path = every_kind
    formulas = " ".join(cell.value for cell in openpyxl.load_workbook(path)["Predict"][5] if cell.data_type == "f")
    of_2007 = """ABS AND ASINH CELL COUNTA COUNTIF EXACT EXP FIND IF IFERROR INDEX INT ISERROR ISLOGICAL ISNA ISNUMBER
        ISBLANK ISTEXT LEFT LEN LN LOWER MATCH MAX MID MIN MMULT NA NOT OR RIGHT ROUND SUBSTITUTE SUM SUMPRODUCT
        SQRT TANH TRIM VALUE"""
    assert set(re.findall(r"([\w.]+)\(", formulas)) - set(of_2007.split()) == {"_xlfn.NUMBERVALUE", "_xlfn.UNICHAR"}
