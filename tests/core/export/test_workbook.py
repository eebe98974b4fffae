"""The workbook as a person meets it: its intervals, its examples, what it shows and what it hides."""

from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from consumers import FIRST_ROW, as_cells, assert_close, calculated_sheets, expected, under
from made_models import linked_case, made_classifier, made_model
from samples import AWKWARD_NAMES

from descentlab.data.variables import Variable
from descentlab.export.checks import checks_of, examples_of

MODEL, _ROWS = linked_case()
RAW = np.vstack([_ROWS, [np.nan, _ROWS[0, 1], -1.0]])  # The last row has two inputs to guess.
STEPPED = tuple(
    spread._replace(knots=spread.knots[[0, 0, -1]], sizes=np.array([1, 2, 0.5])) for spread in MODEL.spreads
)
LEVEL = tuple(spread._replace(knots=spread.knots[:1], sizes=spread.sizes[:1]) for spread in MODEL.spreads)
BLANKS = tuple(spread._replace(blanks=spread.deviation * np.array([0.9, 0.4, 0.7])) for spread in MODEL.spreads)
# Each model, and the level that is chosen in its workbook.
INTERVALS = {
    "as it opens": (MODEL, None),
    "another level": (MODEL, 0.5),
    "nothing familiar, one knot": (replace(MODEL, familiar=None, spreads=LEVEL), 0.99),
    "two knots in one place": (replace(MODEL, spreads=STEPPED), 0.8),
    "with guessed inputs": (replace(MODEL, spreads=BLANKS), 0.9),
}
CLASSIFIER = made_classifier(("no", "yes")).with_threshold(0.9)
PATIENTS = np.array([[age, 5.0, 0] for age in range(-20, 30, 10)])
LOWER_THRESHOLD = float(np.quantile(CLASSIFIER.outputs(PATIENTS)[:, 1], 0.1))
THRESHOLDS = {"lower": LOWER_THRESHOLD, "deleted": "", "a percentage without its sign": 30}


def choosing(setting):
    def edit(sheet):
        if setting is not None:
            sheet["B3"] = setting

    return edit


def leave_out_the_hidden_cells(sheet):
    headings = [cell.value for cell in sheet[FIRST_ROW - 1]]
    for cell in sheet[FIRST_ROW][headings.index("Warning") + 1 :]:
        cell.value = None


@pytest.fixture(scope="module")
def sheets(tmp_path_factory):
    rows = as_cells(MODEL, RAW)
    cases = [*((model, rows) for model, _ in INTERVALS.values()), (MODEL, [rows[0], ["hot", 1, "iron"]])]
    edits = [*(choosing(level) for _, level in INTERVALS.values()), leave_out_the_hidden_cells]
    cases += [(CLASSIFIER, as_cells(CLASSIFIER, PATIENTS))] * len(THRESHOLDS)
    edits += map(choosing, THRESHOLDS.values())
    calculated = calculated_sheets(cases, tmp_path_factory.mktemp("books"), edits)
    return dict(zip([*INTERVALS, "spoilt", *THRESHOLDS], calculated, strict=True))


def ends_in(sheet, side, count):
    columns = [under(sheet, f"{target.name}, {side}", count) for target in MODEL.targets]
    return np.array([[np.nan if value in (None, "#N/A") else float(value) for value in own] for own in columns]).T


def opened(model, folder, **options):
    model.export(folder / "net.xlsx")
    return openpyxl.load_workbook(folder / "net.xlsx", **options)


@pytest.mark.parametrize("name", INTERVALS)
def test_the_intervals_are_the_model_s(name, sheets):
    model, level = INTERVALS[name]
    assert len(MODEL.spreads[0].knots) > 2
    with np.errstate(all="ignore"):
        wanted = model.interval(RAW, model.outputs(RAW), level or 0.95)
    for side, ends in zip(("low", "high"), wanted, strict=True):
        assert_close(ends_in(sheets[name], side, len(RAW)), ends)


def test_a_row_without_its_working_or_with_an_unreadable_input_has_no_numbers(sheets):
    sheet = sheets["spoilt"]
    for heading in ("Predicted Wear", "Wear, low", "Rate, high"):
        assert under(sheet, heading, 2) == ["#N/A", "#N/A"]
    partial, unreadable = under(sheet, "Warning", 2)
    assert partial.startswith("Part of this row was not copied.")
    assert unreadable == "Heat cannot be read."


def test_the_labels_follow_the_threshold_in_its_cell(sheets):
    wanted = expected(CLASSIFIER.with_threshold(LOWER_THRESHOLD), PATIENTS).labels
    assert wanted != expected(CLASSIFIER, PATIENTS).labels
    assert under(sheets["lower"], "Predicted Kind", len(PATIENTS)) == wanted


@pytest.mark.parametrize("slip", list(THRESHOLDS)[1:])
def test_a_threshold_that_is_no_probability_gives_no_label_and_says_why(slip, sheets):
    assert under(sheets[slip], "Predicted Kind", 1) == ["#N/A"]
    assert under(sheets[slip], "Warning", 1)[0].startswith("The threshold must be")
    assert under(sheets[slip], "Probability of yes", 1) == pytest.approx(CLASSIFIER.outputs(PATIENTS)[:1, 1])


def test_a_workbook_of_classes_stores_its_examples_labels_and_speaks_of_classes(tmp_path):
    book = opened(CLASSIFIER, tmp_path, data_only=True)
    sheet = book["Predict"]
    assert [cell.value for cell in sheet[4][3:7]] == [
        "Predicted Kind",
        "Probability of no",
        "Probability of yes",
        "Warning",
    ]
    assert sheet["B3"].value == 0.9
    assert under(sheet, "Predicted Kind", 3) == expected(CLASSIFIER, examples_of(CLASSIFIER)).labels
    about = " ".join(str(value) for row in book["Model"].values for value in row)
    assert "one of 2 classes: “no” and “yes”" in about
    assert "“yes” if its probability is at least the threshold" in about
    assert "interval" not in about


def test_a_control_character_in_a_label_does_not_spoil_the_file(tmp_path):
    sheet = opened(made_classifier(("a\x01", "a\x02")), tmp_path, data_only=True)["Predict"]
    assert under(sheet, "Predicted Kind", 1) == ["a "]


def test_the_examples_are_the_model_s_and_are_stored_with_their_intervals(tmp_path):
    sheet = opened(MODEL, tmp_path, data_only=True)["Predict"]
    examples = MODEL.familiar.examples
    assert [list(row) for row in sheet.iter_rows(5, 7, 1, 3, values_only=True)] == as_cells(MODEL, examples)
    assert_close(ends_in(sheet, "high", 3), MODEL.interval(examples, MODEL.outputs(examples), 0.95)[1])


@pytest.mark.parametrize("examples", [np.empty((0, 3)), np.array([[1.0, 9, 0]])])
def test_examples_are_never_flagged(examples):
    model = replace(MODEL, familiar=MODEL.familiar._replace(examples=examples))
    assert model.row_flags(examples_of(model)).tolist() == [0, 0, 0]


def test_if_no_familiar_row_is_found_the_workbook_starts_empty_and_code_still_checks_itself(tmp_path):
    model = replace(MODEL, familiar=MODEL.familiar._replace(maps=MODEL.familiar.maps * 1e6))
    assert opened(model, tmp_path)["Predict"]["A5"].value is None
    assert len(checks_of(model).rows) == 3


def test_the_working_is_hidden_and_the_level_is_chosen_from_a_list(tmp_path):
    book = opened(MODEL, tmp_path)
    assert [sheet.title for sheet in book if sheet.sheet_state == "visible"] == ["Predict", "Model"]
    sheet = book.active
    (hidden,) = [columns for columns in sheet.column_dimensions.values() if columns.hidden]
    assert hidden.max == sheet.max_column
    shown = [cell.value for cell in sheet[4][: hidden.min - 1]]
    assert shown[3:9] == [*(f"Predicted {target.name}" for target in MODEL.targets), "Rate, low", "Rate, high"]
    assert shown[-2:] == ["Warning", None]
    (rule,) = [rule for rule in sheet.data_validations.dataValidation if str(rule.sqref) == "B3"]
    name, cells = rule.formula1.split("!")
    assert [cell.value for (cell,) in book[name][cells]] == [0.5, 0.8, 0.9, 0.95, 0.99]


def test_without_intervals_the_warning_follows_the_predictions(tmp_path):
    sheet = opened(made_model(Variable("Heat", 0.0, 1.0)), tmp_path)["Predict"]
    assert [cell.value for cell in sheet[4][:3]] == ["Heat", "Predicted Yield", "Warning"]
    assert sheet["B3"].value is None
    assert sheet["B5"].number_format == "0.00"


def test_the_sheet_on_the_model_keeps_the_user_s_text_as_text(tmp_path):
    texts = (*AWKWARD_NAMES, "<r>&</r>")
    inputs = [Variable(text, 3.0, 17.0, unit=text, formula="a / b", margin_above=1.0) for text in texts]
    book = opened(replace(made_model(*inputs), notes=texts), tmp_path)
    assert not [cell for name in ("Model", "Words") for row in book[name] for cell in row if cell.data_type == "f"]
    rows = list(book["Model"].values)
    for text in texts:
        assert (text, *[None] * 7) in rows
        assert (text, text, 3, 17, 3, 18, "No prediction", "Work it out as a / b.") in rows


def test_the_title_of_each_sheet_names_the_target(tmp_path):
    MODEL.export(tmp_path / "model.xlsx")
    book = openpyxl.load_workbook(tmp_path / "model.xlsx")
    for name in ("Predict", "Model"):
        assert book[name]["A1"].value.startswith(f"A model of “{MODEL.targets[0].label}”")
