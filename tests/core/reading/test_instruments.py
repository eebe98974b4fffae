"""Small made-up files, laid out as instruments and simulators lay theirs out."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import descentlab as dl
from descentlab.cli import main
from descentlab.reading.options import ReadOptions
from descentlab.reading.reader import read

X = np.arange(12) * 0.25 + 0.5
Y = np.round(np.sqrt(X) + 1, 3)
Z = np.round(-X * X - 0.01, 3)


def rows(form):
    return "".join(form.format(n=n, x=x, y=y, z=z) + "\n" for n, (x, y, z) in enumerate(zip(X, Y, Z, strict=True)))


def table_in(text, **options):
    return read(text.encode(), ReadOptions(**options)).table


SETTINGS = "Model,a\nOperator,b\nRange,c\n"
RULE = "-" * 30 + "\n"
# Each gives the names of the columns that hold X and Y, and then that of Z if there is one.
FILES = {
    "gain and phase": ("f\tV(o)\n" + rows("{x}\t({y}dB,{z}°)"), "f", "V(o) gain (dB)", "V(o) phase (°)"),
    "two parts": ("f\tV(o)\n" + rows("{x}\t{y:e},{z:e}"), "f", "V(o) real", "V(o) imaginary"),
    "complex": ("% f    S\n" + rows("{x}   {y}{z}i"), "f", "S real", "S imaginary"),
    "vectors": ("# CofR : (0 0 0)\n# t \t(a b)\n" + rows("{x}\t({y} {z})"), "t", "a", "b"),
    "labels": ("Ready\n" + rows("A={x} B={y} C={z}"), "A", "B", "C"),
    "labels with units": (rows("10:00:{n:02}.120 -> Level: {x} %  Heat: {y} *C"), "Level (%)", "Heat (*C)"),
    "two units": (rows("H: {x}%  T: {y}°C {z}°F"), "H (%)", "T (°C)", "T (°F)"),
    "a log": (rows("2024-06-13 10:00:{n:02} INFO epoch {n}: a={x}, b={y}"), "a", "b"),
    "a label to a line": (rows("A: {x}\nB: {y} cm\nC: {z}"), "A", "B (cm)", "C"),
    "stamped": ("09:59:59.001 -> a,b\n" + rows("10:00:{n:02}.120 -> {x},{y}"), "a", "b"),
    "names with spaces over a blank column": (
        "Version\t2\n" * 12 + "Date\t1\t1\t\n" * 8 + "***End***\t\nX\tA (b)\tC (d)\tNote\n" + rows("\t{x}\t{y}"),
        "A (b)",
        "C (d)",
    ),
    "names in the last comment": (
        "% Model,a\n% Table,b\n% f (Hz),p^2 (Pa^2)\n" + rows("{x},{y}"),
        "f (Hz)",
        "p^2 (Pa^2)",
    ),
    "aligned comment": ("% Length unit: m\n% x      y      T (K)\n" + rows("{x} {y} {z}"), "x", "y", "T (K)"),
    "a name with a percent sign": ("% salt,yield\n" + rows("{x},{y}"), "% salt", "yield"),
    "section": ("INFO,5.2,MASS\n[Data]\nA,B,C\n" + rows("{x},{y},{z}"), "A", "B", "C"),
    "settings beside units": ("X,CH1,Start,Step,\nSequence,Volt,-3e-3,5e-6,\n" + rows("{x},{y},"), "X", "CH1"),
    "only units": (SETTINGS + "Second,Volt\n" + rows("{x},{y}"), "Second", "Volt"),
    "a setting above the names": ("Base,13/06/2024\nA,U,B,U\n" + rows("{x},m,{y},s"), "A", "B"),
    "spaces over tabs": (RULE + "time      v(out)\n" + RULE + rows("{x}\t{y}\t"), "time", "v(out)"),
    "two tabs between names": ("Wave\t\tCounts\n" + rows("{x}\t{y}"), "Wave", "Counts"),
    "tagged rows": ("Test, U, V\nSize, 12, 12\nName, Vg, Id\n" + rows("Value, {x}, {y}"), "Vg", "Id"),
    "numbered": (
        "Sig1\tTime (min)\nSig2\tHeat\nSig3\tFlow\nStart\n" + rows("{x}\t{y}\t{z}"),
        "Time (min)",
        "Heat",
        "Flow",
    ),
    "legends": ('@ xaxis label "t"\n@ s0 legend "a b"\n@ s1 legend "c"\n' + rows("{x} {y} {z}"), "t", "a b", "c"),
    "axes": ("XUNITS\tNM\nYUNITS\tABS\nMAXY\t3\nMINY\t1\nXYDATA\n" + rows("{x}\t{y}"), "NM", "ABS"),
    "quoted": ('VARIABLES = "X"\n"Y"\n"C p"\nZONE I=12, J=1\n' + rows("{x} {y} {z}"), "X", "Y", "C p"),
    "bracketed": ('"a" "b etc.."\n("a" "b" "c")\n' + rows("{x} {y} {z}"), "a", "b", "c"),
    "axes over a last separator": ("x-Unit;Hz;\ny-Unit;dBm;\nValues;12;\n" + rows("{x};{y};"), "Hz", "dBm"),
    "starred": ("* Measured\n* Freq SPL Phase\n" + rows("{x} {y} {z}"), "Freq", "SPL", "Phase"),
    "fields": ("#! FIELDS t phi psi\n#! SET max pi\n" + rows("{x} {y} {z}"), "t", "phi", "psi"),
    "defined": ("~Curve\n DEPT.M : depth\n GR . : gamma\n~ASCII\n" + rows("{x} {y}"), "DEPT (M)", "GR"),
    "no names": ("Pixels: 12\n>>>>>Begin Data<<<<<\n" + rows("{x}\t{y}"), "Column 1", "Column 2"),
    "tabs over spaces": ("f\tG'\tG\tT\tN\nHz\tPa\tPa\tK\tN\n" + rows("{x:12} {y:12} {z:12}"), "f", "G'", "G"),
    "spaces over commas": ('0,2\n12\n"  Freq (Hz)   Re   Im"\n' + rows("{x},{y},{z}"), "Freq (Hz)", "Re", "Im"),
    "an empty comment": ("! f a b\n!\n" + rows("{x} {y} {z}"), "f", "a", "b"),
    "a mark on the first name": ("!f\ta\n" + rows("{x}\t{y}"), "f", "a"),
    "lettered comments": ("#N 2\n#L Two Theta  Counts\n" + rows("{x} {y}"), "Two Theta", "Counts"),
    "a name of one letter": ("#N 2\n#X Y\n" + rows("{x} {y}"), "X", "Y"),
    "a setting after the names": ("# E (eV)  d(E)  n(E) Ef = 6.2 eV\n" + rows("{x} {y} {z}"), "E (eV)", "d(E)", "n(E)"),
    "a title of short words": ("run7 - S\n" + rows("{x} {y} {z} {n}"), "Column 1", "Column 2"),
    "one name goes on": ("  TIME     2 UY\n           UY_2\n" + rows("{x:6} {y:8}"), "TIME", "2 UY"),
    "two lines of names": ("Time,Cell,Cell\n,Weight,Heat\n" + rows("{x},{y},{z}"), "Time", "Cell Weight", "Cell Heat"),
    "a network": ("! VNA\n# MHZ S RI R 50\n" + rows("{x} {y} {z}"), "Frequency (MHz)", "S11 real", "S11 imaginary"),
    "dashes for units": ("a,b\n-,-\n" + rows("{x},{y}"), "a", "b"),
    "dashes and a blank for units": ("a,b,c\n-,,-\n" + rows("{x},{y},{z}"), "a", "b", "c"),
    "counts of values": ("a,b\ns,kN\n12,12\n\n" + rows("{x},{y}"), "a", "b"),
    "what was measured": ("Type,T4,T4\nPlace,Hall,Shed\nProperty,Heat,Damp\n" + rows("{n},{x},{y}"), "Heat", "Damp"),
    "a site's record": ("Site,Lat,Lon,Zone\nA,4.5,7.1,2\nx,y,z,\n" + rows("{x},{y},{z},"), "x", "y", "z"),
    "a comment under the names": ("# a\tb\tc\n# Day: first\n" + rows("{x}\t{y}\t{z}"), "a", "b", "c"),
    "results above": ("Ra,9.5\nRb,7.5\nRf,8.5\nRg,9.5\nFlux,2.6\n" + rows("{x}nm,{y}"), "Column 1", "Column 2"),
    "numbers last in a list": ("Mode,a\nBy,b\nPoints,12\nRate,100\n" + rows("{x},{y}"), "Column 1", "Column 2"),
    "details of the run": ("Path,File,By,Lot\nout,one,Ann,ten\nTrace: 4%\n" + rows("{x},{y}"), "Column 1", "Column 2"),
    "two tabs between values": ("a\tb\tc\n" + rows("{x}\t\t{y}\t\t{z}"), "a", "b", "c"),
    "complex in brackets": ("#f\tS\n" + rows(" ({x}+0.0j)  ({y}{z}j)"), "f real", "S real", "S imaginary"),
    "a title over two columns": ("Block one (first run)\n" + rows("{x},{y}"), "Column 1", "Column 2"),
    "numbered comments": ("# 1 t\n# 2 a b\n# 3 c\n\n# 1-D scan\n" + rows("{x} {y} {z}"), "t", "a b", "c"),
    "two numbered remarks": ("# 1. It was dried\n# 2. It was weighed\n" + rows("{x} {y}"), "Column 1", "Column 2"),
    "labels of values": ("# valuelabels: u v w\n# Begin: Data Text Block\n" + rows("{x} {y} {z}"), "u", "v", "w"),
    "a falling scale": (",9.5,8.5,7.5,6.5,5.5,4.5\n" + rows("{n},{x},{y},{z},1,1,1"), "9.5", "8.5", "7.5"),
    "a labelled row above": ("Header:,Rate,Cycles\nTime,Field,Kerr\n" + rows("{x},{y},{z}"), "Time", "Field"),
    "formats under the names": ("  t,  u,  v\n  s,  V,  A\n\n6:0 6:0 6:0\n" + rows("{x} {y} {z}"), "t", "u", "v"),
    "a comment over a last tab": ("# t\tu\tv\n" + rows("{x}\t{y}\t{z}\t"), "t", "u", "v"),
    "a unit far from its number": ("a,b\n" + rows("{x},+{y:08.3f}  g"), "a", "b"),
}


@pytest.mark.parametrize("case", FILES)
def test_names_and_numbers(case):
    text, *names = FILES[case]
    table = table_in(text)
    for name, values in zip(names, (X, Y, Z), strict=False):
        assert_allclose(table[name].values, values)


@pytest.mark.parametrize(("cell", "value"), [("(1,234.50)", -1234.5), ("1,234.5", 1234.5), ("(1 234,5)", -1234.5)])
def test_one_amount_is_not_taken_for_two_numbers(cell, value):
    assert_array_equal(table_in("a\tb\n" + rows("{n}\t" + cell))["b"].values, [value] * 12)


def test_a_label_that_is_absent_leaves_a_gap():
    table = table_in(rows("A={x} B={y}").replace(f" B={Y[3]}", ""))
    assert_allclose(table["B"].values, np.where(np.arange(12) == 3, np.nan, Y))


def test_several_points_to_a_line_are_refused():
    with pytest.raises(dl.DataError, match="one x and one y"):
        table_in("##XYDATA=(X++(Y..Y))\n" + rows("{x} {y} {z}"))


def test_a_row_of_counts_is_mentioned_and_other_equal_numbers_are_data():
    assert any("line 3" in note for note in table_in(FILES["counts of values"][0]).notes)
    assert table_in("a,b\n13,13\n\n" + rows("{x},{y}"))["a"].values[0] == 13


def test_a_signal_that_runs_on_from_line_to_line_is_asked_about():
    signal = np.round(100 * np.sin(np.arange(240) / 9))

    def text(values):
        return "".join(" ".join(map(str, row)) + "\n" for row in values)

    with pytest.raises(dl.AmbiguousData, match="one value on each line") as question:
        table_in(text(signal.reshape(-1, 6)))
    (keywords,) = question.value.answers().values()
    assert_array_equal(table_in(text(signal.reshape(-1, 6)), **keywords)["Column 2"].values, signal[1::6])
    lagged = np.lib.stride_tricks.sliding_window_view(signal, 6)
    assert table_in(text(lagged)).n_rows == len(lagged)


@pytest.mark.parametrize(
    ("settings", "values"), [(("470", "2.2K", "1Meg"), (470, 2200, 1e6)), (("300K", "310K", "320K"), (300, 310, 320))]
)
def test_the_headings_of_runs_become_a_column(settings, values):
    table = table_in("t\tv\n" + "".join(f"Step: R={r}  (Run: 1/3)\n" + rows("{x}\t{y}") for r in settings))
    assert [column.name for column in table.columns] == ["t", "R", "v"]
    assert_allclose(table["R"].values, np.repeat(values, 12))


FIRST = "OCV\tTABLE\t12\n\tPt\tT\tV\n\t#\ts\tV\n" + rows("\t{n}\t{x}\t{y}")
WIDER = "Z\tTABLE\n\tPt\tF\tRe\tIm\n" + rows("\t{n}\t{x}\t{y}\t{z}")
AS_WIDE = "Z\tTABLE\n\tPt\tF\tIm\n" + rows("\t{n}\t{x}\t{z}")


@pytest.mark.parametrize("second", [WIDER, AS_WIDE])
@pytest.mark.parametrize("more", [0, 8])
def test_two_tables_are_asked_about(second, more):
    text = FIRST + rows("\t{n}\t{x}\t{y}") * more + second
    with pytest.raises(dl.AmbiguousData, match=r'"Pt, T, V" on lines 2 to \d+ and "Pt, F') as question:
        table_in(text)
    one, other = (table_in(text, **keywords) for keywords in question.value.answers().values())
    assert_allclose(one["V"].values, np.tile(Y, more + 1))
    assert_allclose(other["Im"].values, Z)


def test_the_same_names_and_units_again_go_on_with_the_table():
    assert_allclose(table_in(FIRST * 2)["V"].values, np.tile(Y, 2))


def test_the_command_line_gives_the_flags_for_each_answer(tmp_path, capsys):
    (tmp_path / "two.txt").write_text(FIRST + WIDER)
    assert main(["fit", str(tmp_path / "two.txt")]) == 1
    assert "Table 1 (12 rows): --header-line 2 --last-line 15\n" in capsys.readouterr().err


@pytest.mark.parametrize("names", [("", ""), ("dose;", "rate;")])
def test_samples_in_columns(names):
    lines = [name + ";".join(map(str, values)).replace(".", ",") for name, values in zip(names, (X, Y), strict=True)]
    text = "\n".join(["Trial 4", *lines])
    offer = read(text.encode()).assumptions[-1]
    assert "transpose the table" in offer.text
    turned = read(text.encode(), offer.undo).table
    assert_allclose([column.values for column in turned.columns], [X, Y])
    assert turned.columns[1].name == (names[1][:-1] or "Column 2")
    assert "line 1, outside" in turned.notes[1]


def test_a_wide_table_with_names_is_not_offered_a_turn():
    assert not table_in("a,b,c,d,e,f,g\n1,5,3,4,5,6,2\n2,3,4,1,6,7,4\n").notes


def test_rows_too_long_for_a_table_are_offered_a_turn():
    text = ",".join(["1.5"] * 20_001) + "\n" + ",".join(["2"] * 20_001)
    with pytest.raises(dl.AmbiguousData, match="transpose") as question:
        table_in(text)
    assert table_in(text, **question.value.answers()["Transpose"]).n_rows == 20_001


def test_a_postcode_is_a_category_and_an_unseen_one_is_flagged():
    table = table_in("Zip,Heat,Sales\n" + "".join(rows(code + ",{x},{y}") for code in ("01067", "10115", "80331")))
    assert set(table["Zip"].values) == {"01067", "10115", "80331"}
    model = dl.train(dl.prepare(table), max_epochs=3).model
    with pytest.warns(dl.DataWarning, match="never saw in 1 of 2"):
        model.predict({"Zip": [10115, 50667], "Heat": [1, 1]})


def test_a_long_id_keeps_its_digits_but_a_long_time_stays_a_number():
    table = table_in("Order,Time ns,y\n" + rows("123456789012345678{n:02}1,17182368000000{n:02}123,{y}"))
    assert table["Order"].values[1] == "123456789012345678011"
    assert table["Time ns"].kind == "number"


def test_a_stopwatch_is_read_as_minutes_also_to_predict():
    table = table_in("Time,OD\n" + rows("{n}:30:00,{y}"))
    assert_allclose(table["Time"].values, 30 + 60 * np.arange(12))
    model = dl.train(dl.prepare(table), max_epochs=3).model
    assert model.predict({"Time": ["1:30:00"]}) == model.predict({"Time": [90]})
    whole_day = "Time,Load\n" + "".join(f"{hour}:00,{hour % 5}\n" for hour in range(24))
    assert table_in(whole_day)["Time"].kind == "time"


@pytest.mark.parametrize(
    ("cell", "time"),
    [
        ("20240613:0910", "2024-06-13T09:10"),
        ("2024-06-13T09:10:00.0/2024-06-13T09:11:00.0", "2024-06-13T09:10"),
        ("6/13/2024 09:10:05:250", "2024-06-13T09:10:05.25"),
    ],
)
def test_a_loggers_dates(cell, time):
    assert table_in("When,y\n" + rows(cell + ",{y}"))["When"].values[0] == np.datetime64(time)


def test_a_time_that_is_written_with_hyphens():
    times = table_in("When,a\n" + rows("2024-06-13-09-{n:02}-30,{x}"))["When"].values
    assert_array_equal(times, np.datetime64("2024-06-13T09:00:30") + np.arange(12).astype("m8[m]"))


@pytest.mark.parametrize(("names", "between"), [("When", " "), ("Date,Time", ",")])
@pytest.mark.parametrize(("second_day", "first"), [("10/01/2016", "2016-01-09"), ("09/02/2016", "2016-09-01")])
def test_a_log_that_passes_midnight_shows_the_order_of_its_dates(names, between, second_day, first):
    lines = [f"{day}{between}{hour}:00,1\n" for day in ("09/01/2016", second_day) for hour in range(24)]
    assert table_in(f"{names},a\n" + "".join(lines)).columns[0].values[0] == np.datetime64(first)


def test_a_name_may_spell_the_order_of_its_dates():
    assert table_in("Day (MM/DD/YYYY)\n01/02/2024\n05/03/2024\n").columns[0].values[0] == np.datetime64("2024-01-02")


def test_many_short_rows_without_names_are_asked_about():
    text = rows("{n},{x}\n{x},{y},{z},1\n{y},{z},{x},2")
    with pytest.raises(dl.AmbiguousData, match="Line 4 has 2 values for 4 columns"):
        table_in(text)
    assert table_in(text, uneven_rows="skip").n_rows == 24


def test_records_of_two_lines_are_not_cut_by_position():
    with pytest.raises(dl.AmbiguousData, match="values for"):
        table_in(rows("{n:3} {x:7} {y:7}\n    {y:7} {z:7}") * 2)


@pytest.mark.parametrize(
    "head",
    [
        "Operator,Bob\n",
        "SampleName,Std 1\nAcquired By,Bob\n",
        "SampleName,Channel,Date\nStd 1,Ch1,3/14/2023\n",
        "Source=a,b;Mw=9;T=25;\n",
    ],
)
def test_words_about_a_run_are_no_names(head):
    table = table_in(head + rows("{x},{y}"))
    assert [column.name for column in table.columns] == ["Column 1", "Column 2"]
    assert_array_equal(table["Column 1"].values, X)


def test_an_operator_may_be_numbered():
    assert_array_equal(table_in("Operator,Rate\n" + rows("{n},{y}"))["Rate"].values, Y)


def test_units_under_a_dated_setting_are_the_names():
    assert_array_equal(table_in("Measured:,2021-05-04 10:09:12\nV,µA\n" + rows("{x},{y}"))["µA"].values, Y)


def test_an_empty_row_may_part_the_names_from_their_units():
    table = table_in("Data:\tNo.\tRate\tStress\n\t\t\t\n\t\t[1/s]\t[Pa]\n" + rows("\t{n}\t{x}\t{y}"))
    assert table["Stress"].unit == "Pa"
    assert_array_equal(table["Stress"].values, Y)


def test_parts_with_a_title_and_the_same_names_are_one_table():
    part = "Acquisition\t\t\t\tTime:\t10.2\nTime\tTravel\tForce\ns\tmm\tN\n" + rows("{x}\t{y}\t{z}")
    assert_array_equal(table_in(f"{part}\n{part}")["Force"].values, [*Z, *Z])


def test_a_table_of_peaks_over_a_far_longer_signal_is_skipped():
    peaks = "Peak,Area,Height\n" + rows("{n},{y},{z}")
    table = table_in(peaks + "\nTime,Signal\n" + rows("{x},{y}") * 60)
    assert_array_equal(table["Signal"].values, [*Y] * 60)
    assert "Peak,Area" in table.notes[0]
    with pytest.raises(dl.DataError, match="2 tables"):
        table_in(peaks + "\nTime,Signal\n" + rows("{x},{y}") * 10)


def test_a_file_of_settings_alone_is_not_read_as_a_table_unasked():
    text = "".join(f"KEY{n} . on : A setting\n" for n in range(25))
    text += "".join(f"MUD{n} . : Mud type | RUN[{n % 2}]\n" for n in range(40))
    with pytest.raises(dl.DataError, match="no table of numbers") as question:
        table_in(text)
    assert table_in(text, **question.value.answers()["Read the words"]).n_rows >= 39


@pytest.mark.parametrize(("row", "is_event"), [("-1,1", True), ("-1,89.5", False)])
def test_a_negative_time_with_no_reading_marks_an_event(row, is_event):
    lines = [f"{at / 20},{30 + at}" for at in range(100)]
    content = "\n".join(["Time,Heat", *lines[:60], row, *lines[60:]]).encode()
    reading = read(content)
    assert (62 not in reading.table.lines) == is_event
    if is_event:
        assert read(content, reading.assumptions[0].undo).table.n_rows == 101


def test_a_table_of_words_may_have_any_number_of_comments():
    assert table_in("# A remark\n" * 25 + "Colour,Kind\n" + "red,big\nblue,small\n" * 20).n_rows == 40
