"""The roles in the record of an experiment or a logger."""

import numpy as np
import pytest

import descentlab as dl
from descentlab.data.recipe import Recipe
from descentlab.data.retargeting import with_series, with_target
from descentlab.data.roles import guess_roles
from descentlab.reading.table import Column, Table

ROW = np.arange(120)
A, B, C = np.random.default_rng(0).random((3, 120))
RISE = 20 + 60 * (1 - np.exp(-ROW / 30)) + A / 10
BUMP = np.exp(-(((ROW - 50) / 20) ** 2))
WALK = np.cumsum(B - 0.3)
HOURS = np.datetime64("2024-06-01T00:00:00") + ROW.astype("m8[h]")
HERTZ = np.logspace(5, 0, 120)
RARELY = ROW % 40 == 0


def table_of(columns):
    def column(name, values):
        if values.dtype.kind == "U":
            return Column(name, "category", values.astype(object))
        return Column(name, "time", values) if values.dtype.kind == "M" else Column(name, "number", 1.0 * values)

    return Table(tuple(map(column, columns, columns.values())))


FURNACE = np.interp(ROW, [0, 30, 60, 80, 119], [30, 30, 600, 600, 700]) + A
PULL = (ROW / 100) ** 2 + A / 200
STEPS = 50 + 10 * (ROW // 40)
SPECTRUM = {"Time": 2 * ROW + 1, "Freq": HERTZ, "Re": RISE, "Im part": BUMP, "Range": ROW // 50}
CURVES = [
    ({"Time": 2 * ROW, "Temperature": RISE}, "input target"),
    ({"Time": ROW, "Temperature": RISE}, "input target"),
    ({"Time": np.where(ROW % 50, 2 * ROW, np.nan), "Temperature": RISE}, "input target"),
    ({"TIME": (ROW - 60) * 1e-6, "CH1": np.sin(ROW / 2), "CH2": np.cos(ROW / 2)}, "input target ignored"),
    ({"temp": RISE, "millis": 1000 * ROW + ROW % 3}, "target input"),
    ({"Time (s)": ROW, "Heater": BUMP, "Heat": RISE}, "input input target"),
    ({"Time (min)": 5 * ROW, "Heat": A, "Pressure": B, "Yield": A + B}, "input input input target"),
    ({"Step": ROW // 60, "Test (Sec)": 30 * ROW, "Since": ROW % 60, "Volts": RISE}, "ignored input input target"),
    (SPECTRUM, "ignored input target ignored ignored"),
    ({"Time (s)": ROW, "Voltage": abs(ROW - 60), "Current": BUMP, "Status": RARELY}, "ignored input target ignored"),
    ({"Time": ROW / 8, "Load": RISE * 20, "Strain": ROW / 99, "Stress": RISE}, "ignored ignored input target"),
    ({"Angle": 10 + ROW / 50, "Intensity": BUMP, "ESD": BUMP**0.5}, "input target ignored"),
    ({"Column 1": 10 + ROW / 50, "Column 2": RISE, "Column 3": RISE**0.5}, "input target ignored"),
    ({"Column 1": 1e6 * (ROW + 1), "Column 2": A, "Column 3": B}, "input input target"),
    ({"Frequency": HERTZ, "Chord": A, "Speed": B, "Noise": RISE}, "input input input target"),
    ({"Age": A, "Weight": B, "Time": np.sort(C)}, "input input target"),
    ({"When": HOURS, "Shake": A, "Heat": B, "Status": np.where(A > 0.7, "fail", "ok")}, "time input input target"),
    ({"E (eV)": ROW / 10 - 5, "dos": BUMP, "Int dos": np.cumsum(BUMP)}, "input target ignored"),
    ({"Time": ROW + 1, "Cd": 1 + np.exp(-ROW / 8)}, "input target"),
    ({"Time (s)": ROW, "Room": RISE, "Heat flow": BUMP, "Heat flow per g": BUMP / 3}, "input input target ignored"),
    ({"X_Value": ROW / 1e4, "Volts": BUMP, "X_Value (2)": ROW / 1e4}, "input target ignored"),
    ({"x": A + ROW % 3, "y": B + ROW % 3, "Group": np.array(list("abc"))[ROW % 3]}, "input target input"),
    ({"x": A + ROW % 3, "y": B + ROW % 3, "Cluster": np.array(list("abc"))[ROW % 3]}, "input input target"),
    ({"a": A + ROW % 3, "b": B + ROW % 3, "Notes": np.array(list("abc"))[ROW % 3]}, "input target input"),
    ({"Temp./°C": FURNACE, "Time/min": ROW, "Mass/%": 100 - RISE}, "input ignored target"),
    ({"t (s)": ROW, "Ts (°C)": FURNACE, "m (mg)": 100 - RISE}, "ignored input target"),
    ({"Time (s)": ROW, "Temperature": 25 + BUMP, "Heat flow": RISE}, "input input target"),
    ({"Czas (s)": ROW**2, "Droga (mm)": PULL, "Siła (N)": RISE, "Aux": BUMP}, "ignored input target ignored"),
    ({"Time (s)": ROW, "Strain": PULL, "Load": np.minimum(ROW, 8) + A / 99}, "input target input"),
    ({"Voltage": ROW / 99, "Current": RISE, "Power": ROW * RISE}, "input target ignored"),
    ({"Column 1": ROW / 50, "Column 2": RISE, "Column 3": BUMP}, "input target ignored"),
    ({"Time (s)": ROW, "A1": ROW / 99, "A2": RISE, "B1": BUMP, "B2": A}, "input target ignored ignored ignored"),
    ({"Time (s)": ROW, "Jerk x": A, "Jerk z": BUMP, "Absolute jerk": BUMP + A / 9}, "input ignored target ignored"),
    ({"Time (s)": ROW, "Heat flow": BUMP, "Heat": np.cumsum(BUMP) - BUMP / 2}, "input target ignored"),
    ({"Depth": ROW / 2, "Heat": RISE, "Status": RARELY}, "input target input"),
    ({"Column 1": ROW / 2, "Column 2": RISE, "Column 3": RARELY}, "input target input"),
    ({"When": HOURS, "Width": A, "Quality": np.where(RARELY, "Bad", "Good")}, "time target input"),
    ({"When": HOURS, "Width": A, "Quality": np.where(abs(A - 0.5) > 0.45, "Bad", "Good")}, "time input target"),
    ({"Depth": ROW / 2, "Heat": RISE, "Leak": RISE < 35}, "input input target"),
    ({"Depth": ROW / 2, "Heat": RISE, "Failure": RARELY}, "input input target"),
    ({"Heat": A, "Drop": B, "Column 3": ROW / 7}, "input target input"),
    ({"q": PULL, "R": RISE, "dR": A, "dq": B, "Tilt": BUMP}, "input target ignored ignored input"),
    ({"q": PULL, "I": RISE, "error(I)": A}, "input target ignored"),
    ({"Field": A, "M": RISE, "M. Std. Err.": B, "Measure Count": ROW // 9}, "input target ignored input"),
    ({"Feed": A, "Position": RISE, "Position error": B}, "input input target"),
    ({"Size": RISE, "Size std": A, "Price": B, "Target": C}, "input ignored input target"),
    ({"Field": A, "Moment": RISE, "M. Std. Err.": B, "M. Quad": BUMP}, "input target ignored input"),
    ({"Field": A, "Gate std": B, "Gate": RISE, "Aux": C}, "input ignored target input"),
    ({"Caliper": A, "Gamma": RISE, "DEV": B, "Tension": C}, "input input input target"),
    ({"eps": ROW / 99, "sigma": RISE}, "input target"),
    ({"X_Value": ROW[:9] ** 2, "Heat": A[:9], "Level": B[:9]}, "input input target"),
]
SERIES = [
    ({"When": HOURS, "Loop SP": STEPS, "Loop PV": RISE}, "time input target"),
    ({"When": HOURS, "Value": RISE, "Quality": np.where(RARELY, "Bad", "Good")}, "time target ignored"),
    ({"time": 1.7e18 + 1e7 * ROW, "seconds_elapsed": ROW / 100, "z": np.sin(ROW / 2)}, "time ignored target"),
    ({"Reading": A, "When": HOURS, "Fractional seconds": B}, "target time ignored"),
    ({"Column 1": 1.7e9 + 10 * ROW, "Heat": RISE}, "time target"),
    ({"Heat": RISE, "timestamp_epoch": 1.7e12 + 1000 * ROW}, "target time"),
    ({"When": HOURS, "Column 2": ROW / 24, "Column 3": RISE}, "time input target"),
    ({"When": HOURS, "RECORD": 5000 + ROW, "BattV": 13 - ROW / 99, "AirT": RISE}, "time ignored ignored target"),
    ({"When": HOURS, "Logger 7": 812 + ROW, "AirT": RISE, "Status": RARELY}, "time ignored target ignored"),
    ({"When": HOURS, "Status": ROW // 50, "AirT": RISE}, "time input target"),
    ({"When": HOURS, "Q": RISE, "Q_cd": np.where(ROW < 90, "A", "P")}, "time target ignored"),
    ({"When": HOURS, "AirT": RISE, "Quality": 192 - 128 * RARELY}, "time target input"),
    ({"When": HOURS, "CR1000 Battery [V]": 13 - ROW / 99, "AirT": RISE}, "time ignored target"),
    ({"When": HOURS, "AirT (stdev)": BUMP, "AirT": RISE}, "time input target"),
    ({"When": HOURS, "QN_9": 3 - ROW // 50, "AirT": RISE}, "time input target"),
    ({"When": HOURS, "Battery voltage": BUMP}, "time target"),
    ({"unix_time": 1.7e9 + 600 * ROW, "Heat": RISE}, "time target"),
    ({"t": ROW + 1, "value": RISE}, "time target"),
    ({"Time": ROW, "Sales": WALK}, "time target"),
    ({"time": 1 + ROW / 12, "value": WALK}, "time target"),
    ({"time": 1949 + ROW / 12, "value": RISE}, "time target"),
    ({"Day": ROW, "Cases": RISE}, "time target"),
    ({"Time (s)": ROW, "Level": np.sin(ROW / 2)}, "time target"),
]


@pytest.mark.parametrize(
    ("columns", "roles", "series"),
    [(*case, False) for case in CURVES] + [(*case, True) for case in SERIES],
    ids=lambda value: "/".join(value) if isinstance(value, dict) else "",
)
def test_roles(columns, roles, series):
    guess = guess_roles(table_of(columns))
    assert (" ".join(guess.roles), guess.series) == (roles, series)


def test_another_channel_is_not_predicted_from_the_first():
    table = table_of(SPECTRUM)
    roles = ("ignored", "input", "ignored", "target", "ignored")
    assert dl.prepare(table, target="Im part").recipe.roles == roles
    assert with_target(table, dl.prepare(table).recipe, table["Im part"]).roles == roles


def test_a_clock_is_known_by_its_unit():
    table = Table((Column("Since noon", "number", 2.0 * ROW, unit="s"), *table_of({"Flow": BUMP, "Sum": RISE}).columns))
    assert guess_roles(table).roles == ("input", "target", "input")


def test_a_curve_can_still_be_forecast():
    table = table_of(CURVES[0][0])
    assert dl.prepare(table, lags=3).recipe.roles == ("time", "target")
    assert dl.prepare(table, time="Time").recipe.series
    assert with_series(table, Recipe(roles=("input", "target"), series=True)).roles == ("time", "target")
    assert with_series(table, Recipe(roles=("time", "target"))).roles == ("input", "target")


def test_every_column_that_is_left_out_is_mentioned():
    table = table_of(SPECTRUM)
    assert "Not used: “Time”, “Im part” and “Range”." in dl.prepare(table).notes
    assert "Not used: columns 1, 4 and 5 of the table." in dl.train(dl.prepare(table), max_epochs=1).model.notes
    assert "Not used: columns 1, 4 and 5 of the table." in dl.fit_equation("Re = a + b*Freq", table).notes


def roles_of(columns):
    return " ".join(guess_roles(table_of(columns)).roles)


@pytest.mark.parametrize(
    ("columns", "roles"),
    [
        ({"Field": A, "Signal": 1 + B, "dSignal": 0.002 + C / 1e5}, "input target ignored"),
        ({"Flow": A, "Pressure": 1 + B, "dPressure": C}, "input input target"),
        ({"Volts": A, "error": B / 9, "Ohms": C, "error (2)": A * B}, "input ignored target ignored"),
    ],
)
def test_the_errors_of_a_noisy_reading_are_no_target(columns, roles):
    assert roles_of(columns) == roles


DRIVEN = np.where(ROW // 30 % 2, -1.0, 1.0)
CHARGE = ROW % 30 / 30
CELL = 3 + np.cumsum(DRIVEN) / 30
WELLS = {well: RISE * (at + 1) + B for at, well in enumerate(["A1", "A2", "B1", "B2"])}
PLACES = {"X (m)": A, "Y (m)": B, "Z (m)": C}
CYCLER = {"Charge (mAh)": CHARGE, "I[A]": DRIVEN + A / 99, "U[V]": CELL, "Power (W)": CELL * DRIVEN}


@pytest.mark.parametrize(
    ("columns", "roles"),
    [
        (
            {"Time (s)": ROW, "Step time (s)": ROW % 30 * 2, **CYCLER, "I[A]": DRIVEN},
            "input input input input target ignored",
        ),
        ({"Time (h)": (ROW / 99).round(1), **CYCLER}, "input input input target ignored"),
        ({"Date": HOURS, **CYCLER}, "time input input target ignored"),
        ({"Time (s)": ROW, "U[V]": RISE, "I[A]": BUMP}, "input input target"),
        ({"time": ROW / 1e6, "V(in)": BUMP, "V(out)": RISE}, "input ignored target"),
        ({"Date": HOURS, "TC1.OP": WALK, "TC1.PV": RISE}, "time input target"),
        ({"Time (s)": ROW, "Temp": 37 - BUMP, **WELLS}, "input input target ignored ignored ignored"),
        ({"Time (s)": ROW, "Field": np.sin(ROW / 20), "Kerr": BUMP}, "input input target"),
        ({"Time (s)": ROW, "Field": np.sin(ROW / 20), "Temperature": BUMP}, "input target input"),
        ({"Time": ROW // 2, "Freq": HERTZ, "Re": RISE, "Phase": BUMP}, "ignored input target ignored"),
        ({"Load (N)": RISE, "Extension (mm)": ROW / 9}, "target input"),
        ({"Load (N)": ROW * 5, "Extension (mm)": RISE}, "input target"),
        ({"Date": HOURS, "Temp_in": RISE, "Temp_out": WALK}, "time target input"),
        ({"Date": HOURS, "Power (W)": RISE, "Voltage": WALK, "Charge (Ah)": BUMP}, "time target input input"),
        ({"q1": A * B, "q2": B * C, **PLACES}, "input input input input target"),
        ({"Cycle": ROW + 1, **WELLS}, "input target ignored ignored ignored"),
        ({"Time (h)": ROW / 2, "Temperature": 650 + BUMP, "Creep": RISE}, "input input target"),
        ({"Pressure": A * B, **PLACES}, "target input input input"),
        ({"Node": ROW + 1, **PLACES, "Mises": A * B}, "ignored input input input target"),
        ({"t_stamp": 1.7e12 + 6e4 * ROW, "Flow": np.sin(ROW / 2), "Level": RISE}, "time target input"),
    ],
)
def test_the_kind_of_a_record_shows_its_result(columns, roles):
    assert roles_of(columns) == roles


def test_a_stopwatch_needs_no_name():
    stopwatch = Column("Column 1", "number", ROW / 60, "min")
    table = Table((stopwatch, *table_of({"CH1": RISE, "CH2": BUMP}).columns))
    assert guess_roles(table).roles == ("input", "target", "ignored")
