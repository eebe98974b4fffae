"""Rows to predict are matched and read in the light of the model, whatever holds them."""

import csv
import datetime
import io
import warnings

import consumers
import numpy as np
import openpyxl
import pandas as pd
import pytest
from samples import table

import descentlab as dl
from descentlab.cli import main

pytestmark = pytest.mark.filterwarnings("ignore:.*Model.flags gives the rows")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def fitted(folder, header, rows, **settings):
    """A linear model of a file, saved as model.dlmodel. Its predictions are known in closed form."""
    (folder / "train.csv").write_text("\n".join([header, *rows]) + "\n", encoding="utf-8")
    data = dl.prepare(dl.read_table("train.csv"), target="Wear", validation=0, test=0, series=False, **settings)
    model = dl.train(data, hidden=(), decay=0).model
    model.save("model.dlmodel")
    return model


def graded(folder, *grades):
    """Wear is the load, plus 10 for the first grade, 20 for the second and so on."""
    loads = np.random.default_rng(0).uniform(1, 5, 60).round(2)
    rows = [f"{load},{grades[i % len(grades)]},{load + 10 * (i % len(grades) + 1)}" for i, load in enumerate(loads)]
    return fitted(folder, "Load,Grade,Wear", rows)


def predicted(folder, text, *flags):
    """The rows that the command line writes for a file."""
    (folder / "new.csv").write_text(text, encoding="utf-8")
    (folder / "out.csv").unlink(missing_ok=True)
    assert main(["predict", "model.dlmodel", "new.csv", "-o", "out.csv", *flags]) == 0
    written = (folder / "out.csv").read_text("utf-8-sig")
    return list(csv.DictReader(io.StringIO(written), delimiter=written[written.index("Predicted ") - 1]))


def wear(rows):
    return pytest.approx([float(row["Predicted Wear"].replace(",", ".") or "nan") for row in rows], nan_ok=True)


def test_categories_that_look_like_numbers_or_a_footer_are_categories(folder):
    model = graded(folder, "01", "02", "A3", "B4", "C5")
    rows = predicted(folder, "Grade,Load\n01,2\n02,2\nA3,2\n")
    assert wear(rows) == [12, 22, 32]
    assert [(row["Grade"], row["Warning"]) for row in rows] == [("01", ""), ("02", ""), ("A3", "")]
    assert model.predict(pd.DataFrame({"Grade": [1, 2], "Load": 2})) == pytest.approx([12, 22])
    assert model.predict(table(Grade=[1, 2], Load=[2, 2])) == pytest.approx([12, 22])


def test_letter_case_and_spaces_do_not_matter_in_a_category(folder):
    model = graded(folder, "iron", "cast steel")
    rows = predicted(folder, "Load,Grade\n2,IRON\n2,iron\n2, Cast  Steel \n")
    assert wear(rows) == [12, 12, 22]
    assert [row["Grade"] for row in rows] == ["IRON", "iron", " Cast  Steel "]
    assert model.predict({"LOAD": [2, 2], "grade": ["Iron", "iron "]}) == pytest.approx([12, 12])
    assert model.predict(dl.read_table("new.csv")) == pytest.approx([12, 12, 22])


def test_categories_that_differ_only_in_case_stay_apart(folder):
    model = graded(folder, "AA", "Aa")
    given = {"Load": [2, 2, 2], "Grade": ["AA", "Aa", "aa"]}
    assert model.predict(given) == pytest.approx([12, 22, 17])
    assert model.outside_range(given).tolist() == [False, False, True]


def test_a_frames_booleans_and_missing_values(folder):
    model = graded(folder, "TRUE", "FALSE", "TRUE")
    true, false = model.predict({"Load": [2, 2], "Grade": ["TRUE", "FALSE"]})
    assert model.predict(pd.DataFrame({"Load": 2, "Grade": [True, False]})) == pytest.approx([true, false])
    frame = pd.DataFrame({"Load": pd.array([2, 2, None], "Int64"), "Grade": pd.array([False, None, True], "boolean")})
    assert model.predict(frame)[:2] == pytest.approx([false, true])
    assert model.flags(frame).tolist() == [0, dl.Flag.MISSING, dl.Flag.MISSING]


def test_the_training_files_code_for_a_missing_value_is_remembered(folder):
    rows = [f"{i % 7 + 1},{-999 if i % 20 == 0 else i % 5 + 1},{i % 7 + 1}" for i in range(80)]
    model = fitted(folder, "Load,Heat,Wear", rows)
    (row,) = predicted(folder, "Load,Heat\n2,-999\n")
    assert (wear([row]), row["Heat"], row["Warning"]) == ([2], "-999", "Heat is missing")
    for given in (dl.read_table("new.csv"), pd.read_csv("new.csv"), [[2, -999]], [[-999, 3]]):
        assert model.flags(given).tolist() == [dl.Flag.MISSING]


def test_a_number_that_training_saw_is_never_taken_for_a_code(folder):
    fitted(folder, "Load,Wear", [f"{load},{load}" for load in range(-120, 40, 3)])
    rows = predicted(folder, "Load,Note\n" + "".join(f"{load},x\n" for load in (1, 2, 3, 4, 5, -99, -99)))
    assert wear(rows) == [1, 2, 3, 4, 5, -99, -99]


def test_another_unit_is_never_taken_for_the_models(folder, capsys):
    model = fitted(folder, "Mass,Wear", [f"{mass} kg,{2 * mass}" for mass in range(10, 40)])
    rows = predicted(folder, "Mass\n20 kg\n20 g\n21\n")
    assert wear(rows) == [40, np.nan, 42]
    assert [row["Warning"] for row in rows] == ["", "Mass cannot be read", ""]
    for text in ("Mass,Note\n20 g,a\n30 g,b\n", "Mass,Heat\ng,K\n20,1\n30,2\n"):
        (folder / "new.csv").write_text(text)
        assert main(["predict", "model.dlmodel", "new.csv"]) == 1
        assert "in kg" in capsys.readouterr().err
        with pytest.raises(dl.DataError, match="in kg"):
            model.predict(dl.read_table("new.csv"))
    with pytest.raises(dl.DataError, match="in kg, not “20 g”"):
        model.predict({"Mass": ["20 g"]})
    assert model.predict({"Mass (kg)": ["20 kg"]}) == pytest.approx([40])


def test_a_typing_slip_gets_no_prediction_and_spoils_no_other_row(folder):
    graded(folder, "iron", "zinc")
    rows = predicted(folder, "Load,Grade\n1O,iron\n2,iron\n,zinc\n,\nn/a,\n3,zinc\n")
    assert [bool(row["Predicted Wear"]) for row in rows] == [False, True, True, False, False, True]
    assert [row["Warning"] for row in rows][:3] == ["Load cannot be read", "", "Load is missing"]


def test_columns_that_are_really_named_x1_and_x2_go_by_name():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 2)), columns=["x1", "x2"])
    model = dl.train(frame, frame.x1 + 10 * frame.x2, hidden=()).model
    swapped = pd.DataFrame({"x2": [1.0], "x1": [2.0]})
    for given in (swapped, swapped.iloc[0], swapped.to_dict("records"), swapped.to_records(), *swapped.itertuples()):
        assert model.predict(given) == pytest.approx([12])
    for given in (swapped.set_axis(["a", "b"], axis=1), pd.Series({"a": 1, "b": 2})):
        with pytest.raises(dl.DataError, match="not there"):
            model.predict(given)


def test_a_model_of_a_bare_array_takes_any_frame_by_position():
    X = np.random.default_rng(0).normal(size=(30, 2))
    model = dl.train(X, X @ [1, 10], hidden=()).model
    assert model.predict(pd.DataFrame({"b": [2.0], "a": [1.0]})) == pytest.approx([12])
    assert model.predict(pd.Series({"x2": 1.0, "x1": 2.0})) == pytest.approx([12])
    line = dl.train(X[:, 0], 3 * X[:, 0], hidden=()).model
    assert line.predict(pd.Series([1.0, 2.0], index=["first", "second"])) == pytest.approx([3, 6])


def test_the_estimator_keeps_the_names_of_its_features():
    from descentlab.estimator import DescentRegressor

    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 2)), columns=["speed", "feed"])
    model = DescentRegressor(hidden=(), decay=0).fit(frame, frame.speed + 10 * frame.feed).model_
    assert model.predict(pd.DataFrame({"feed": [1.0], "speed": [2.0]})) == pytest.approx([12])


def test_two_columns_of_one_name_are_refused(folder):
    model = graded(folder, "iron", "zinc")
    for names in (["Load", "Load", "Grade"], ["load", "LOAD", "Grade"]):
        with pytest.raises(dl.DataError, match="More than one column"):
            model.predict(pd.DataFrame([[1, 2, "iron"]], columns=names))


PASSING = {
    "Order": ["00007", "00008"],
    "Lot": ["1E5", "2E3"],
    "Serial": ["1234567890123456789", "1234567890123456788"],
    "Day": ["03/04/2024", "05/06/2024"],
    "Made": ["2024-01-31", "2024-02-29 10:30"],
    "Price": ["2.50", "-999"],
    "Phone": ["+44 20 7946", "NA"],
    "Empty": ["", ""],
}


def passing_file():
    rows = zip(*PASSING.values(), ["2", "3"], ["iron", "zinc"], strict=True)
    return "\n".join([",".join([*PASSING, "Load", "Grade"]), *map(",".join, rows)]) + "\n"


def test_other_columns_leave_a_csv_file_as_they_came(folder):
    graded(folder, "iron", "zinc")
    rows = predicted(folder, passing_file())
    assert {name: [row[name] for row in rows] for name in PASSING} == PASSING
    assert wear(rows) == [12, 23]


def test_quotes_commas_and_line_breaks_survive(folder):
    graded(folder, "iron", "zinc")
    rows = predicted(folder, 'Load,Grade,"A, ""b"""\n2,iron,"one, ""two""\nthree"\n3,zinc,"\n')
    assert [row['A, "b"'] for row in rows] == ['one, "two"\nthree', '"']


def test_other_columns_go_from_csv_to_a_workbook_and_look_the_same(folder):
    graded(folder, "iron", "zinc")
    (folder / "new.csv").write_text(passing_file())
    assert main(["predict", "model.dlmodel", "new.csv", "-o", "out.xlsx"]) == 0
    row = openpyxl.load_workbook("out.xlsx").active[2]
    expected = ["00007", "1E5", "1234567890123456789", "03/04/2024", datetime.datetime(2024, 1, 31), 2.5]
    assert [cell.value for cell in row[:6]] == expected
    assert (row[4].number_format, row[5].number_format) == ("yyyy-mm-dd", "0.00")


def test_a_workbooks_cells_keep_their_types(folder):
    graded(folder, "TRUE", "FALSE", "01", "x")
    book = openpyxl.Workbook()
    book.active.append(["Summary", *range(20)])
    sheet = book.create_sheet("Parts")
    rows = [
        [datetime.datetime(2024, 1, 31), datetime.datetime(2024, 2, 1, 10, 30), "00007", 1.234, True, 2],
        [datetime.datetime(2024, 3, 1), datetime.datetime(2024, 2, 2, 5, 0), "12", -999, 1, "3"],
    ]
    for cells in (["Made", "Seen", "Order", "Price", "Grade", "Load"], *rows):
        sheet.append(cells)
    book.save("new.xlsx")
    assert main(["predict", "model.dlmodel", "new.xlsx", "-o", "out.xlsx"]) == 0
    found = list(openpyxl.load_workbook("out.xlsx").active.values)[1:]
    assert [list(row[:6]) for row in found] == rows
    assert [row[6] for row in found] == pytest.approx([12, 33])


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_text_that_a_spreadsheet_would_run_stays_text(folder, suffix):
    graded(folder, "iron", "zinc")
    (folder / "new.csv").write_text("=cmd(),Load,Grade\n=1+1,2,iron\n{=2},900,iron\n-2+A1,2,iron\n")
    assert main(["predict", "model.dlmodel", "new.csv", "-o", f"out{suffix}"]) == 0
    if suffix == ".csv":
        rows = list(csv.reader((folder / "out.csv").read_text("utf-8-sig").splitlines()))
    else:
        rows = list(openpyxl.load_workbook("out.xlsx", data_only=True).active.values)
    quote = "'" * (suffix == ".csv")
    assert [row[0] for row in rows] == [quote + "=cmd()", quote + "=1+1", "{=2}", quote + "-2+A1"]
    assert rows[2][-1].startswith("Load is outside the training range of ")


@pytest.mark.parametrize(
    "text",
    [
        "Grade;Load\niron;2,5\nzinc;3\n",
        "Line 4\nLoad,5\n\nLoad,Grade\n2.5,iron\n3,zinc\nSource: the lab\n",
        "Load\tGrade\nkN\t\n2.5\tiron\n3\tzinc\n",
        "Load  Grade\n2.5   iron\n3     zinc\n",
        '"Load","Grade"\r\n"2.5","iron"\r\n\r\n"3","zinc"\r\n',
    ],
)
def test_files_as_people_save_them(folder, text):
    graded(folder, "iron", "zinc")
    assert wear(predicted(folder, text)) == [12.5, 23]


def test_what_could_be_read_in_two_ways_is_asked(folder, capsys):
    days = np.datetime64("2024-01-01") + np.arange(0, 200, 5)
    model = fitted(folder, "Made,Wear", [f"{day},{5 * i}" for i, day in enumerate(days)], inputs="Made")
    (folder / "new.csv").write_text("Made\n03/04/2024\n")
    assert main(["predict", "model.dlmodel", "new.csv"]) == 1
    assert "day or the month first" in capsys.readouterr().err
    assert wear(predicted(folder, "Made\n03/04/2024\n", "--date-order", "mdy")) == [63]
    fourth_of_march = ["2024-03-04", "4 Mar 2024", datetime.date(2024, 3, 4), 20240304, 45355, 19786]
    assert model.predict({"Made": fourth_of_march}) == pytest.approx([63] * 6)
    with pytest.raises(dl.DataError, match="1500"):
        graded(folder, "iron", "zinc").predict({"Load": ["1,500"], "Grade": ["iron"]})


@pytest.mark.parametrize("seed", range(6))
def test_an_unknown_category_gets_a_prediction_among_the_known_ones(seed):
    random = np.random.default_rng(seed)
    motor, screw = random.integers(0, 5, (2, 200))
    y = np.exp(random.normal(size=(5, 5)))[motor, screw]
    letters = np.array(list("ABCDE"))
    data = dl.prepare(table(Motor=letters[motor], Screw=letters[screw], y=y), scaling=bool(seed % 2))
    model = dl.train(data, decay=0, max_epochs=60, patience=None).model
    for known in letters:
        given = {"Motor": [*letters, "Z"], "Screw": [known] * 6}
        *others, unknown = model.predict(given)
        assert min(others) - 0.02 * np.ptp(y) <= unknown <= max(others) + 0.02 * np.ptp(y)
        assert model.outside_range(given).tolist() == [False] * 5 + [True]


def test_an_unknown_category_of_a_linear_model_gets_the_mean(folder):
    graded(folder, "iron", "zinc", "tin", "lead")
    (row,) = predicted(folder, "Load,Grade\n2,gold\n")
    assert (wear([row]), row["Warning"]) == ([27], "Grade is a category that training never saw")


def test_with_no_input_known_a_row_neither_trains_nor_is_predicted():
    x = np.arange(40.0)
    data = dl.prepare(table(x=np.where(x % 13 == 0, np.nan, x), y=3 * x), target="y", validation=0, test=0)
    model = dl.train(data, hidden=(), decay=0).model
    assert model.predict([10, np.nan]) == pytest.approx([30, np.nan], nan_ok=True)
    assert "Left out 4 rows where no input is known." in data.notes


def test_a_programmer_hears_of_guesses(folder):
    model = graded(folder, "iron", "zinc")
    with pytest.warns(
        UserWarning, match="“Load” was missing and was filled in for 1 of 2 rows. “Grade” had a category"
    ):
        model.predict({"Load": [None, 2], "Grade": ["iron", "gold"]})
    with warnings.catch_warnings(action="error"):
        model.predict({"Load": [2], "Grade": ["iron"]})


def test_auto_fit_knows_every_row_that_it_trained_on():
    x = np.arange(40.0)
    parts = np.where((x < 3) | (x > 36), "validation", "train")
    made = table(x=x, kind=np.where(x == 1, "rare", "usual"), part=parts, y=x**2)
    model = dl.autofit(dl.prepare(made, target="y", inputs=["x", "kind"], split="part"), small=True)
    assert not model.outside_range(made).any()


def test_a_series_is_predicted_from_a_frame_and_only_with_its_own_step():
    months = (np.datetime64("2000-01") + np.arange(60)).astype("M8[s]")
    level = np.sin(np.arange(60) / 2)
    model = dl.train(dl.prepare(table(Month=months, Level=level), lags=2, baseline="none"), hidden=(), decay=0).model
    frame = pd.DataFrame({"level": level, "month": months.astype("M8[D]").astype(str)})[::-1]
    assert model.predict(frame)[:-2] == pytest.approx(level[:1:-1], abs=1e-6)
    days = (np.datetime64("2000-01-01") + np.arange(60)).astype("M8[s]")
    with pytest.raises(dl.DataError, match="steps of 1 month, but these are 1 day"):
        model.predict(table(Month=days, Level=level))


def test_a_unit_in_the_heading_is_the_inputs_unit(folder, capsys):
    model = fitted(folder, "Size (cu in),Wear", [f"{size},{2 * size}" for size in range(10, 40)])
    assert wear(predicted(folder, "Size (cu in),Note\n20 cu in,a\n20 cc,b\n21,c\n")) == [40, np.nan, 42]
    (folder / "new.csv").write_text("Size (cu in),Heat\nml,K\n20,1\n30,2\n")
    assert main(["predict", "model.dlmodel", "new.csv"]) == 1
    assert "in cu in, but these values are in ml" in capsys.readouterr().err
    for run in (consumers.run_python_cells, consumers.run_workbook_cells):
        found = run(model, folder, [["20 cu in"], ["20 cc"]])
        assert found.predictions[:, 0] == pytest.approx([40, np.nan], nan_ok=True)


def test_a_full_row_is_predicted_whatever_it_begins_with(folder):
    graded(folder, "iron", "zinc")
    rows = predicted(
        folder, "Order,Load,Grade\n#001,1,iron\n002,2,iron\n#003,3,iron\n004,4,iron\n005,2,iron\n#006,3,iron\n"
    )
    assert wear(rows) == [11, 12, 13, 14, 12, 13]


def test_a_file_with_an_input_twice_is_refused(folder, capsys):
    graded(folder, "iron", "zinc")
    (folder / "new.csv").write_text("Load,Grade,Load\n1,iron,2\n")
    assert main(["predict", "model.dlmodel", "new.csv"]) == 1
    assert "More than one column could be “Load”" in capsys.readouterr().err
