import numpy as np
import pytest
from numpy.testing import assert_array_equal

import descentlab as dl
from descentlab.cli import main
from descentlab.data.time_axis import time_axis
from descentlab.reading.table import Column

N = 60
START = np.datetime64("2024-01-01T00:00:00")
GRIDS = {
    "1 minute": START + np.arange(N).astype("m8[m]"),
    "1 hour": START + np.arange(N).astype("m8[h]"),
    "1 day": START + np.arange(N).astype("m8[D]"),
    "1 business day": np.busday_offset("2024-01-01", np.arange(N)).astype("M8[s]"),
    "1 month": (np.datetime64("2020-01") + np.arange(N)).astype("M8[s]"),
    "3 months": (np.datetime64("2010-01") + 3 * np.arange(N)).astype("M8[s]"),
}
WAVE = (20 + 5 * np.sin(np.arange(N) / 4)).round(2)


def axis_of(times, measured=None):
    return time_axis([Column("t", "time", times)], np.ones(len(times), bool) if measured is None else measured)


def write_log(path, times, extra):
    """`extra` maps a row to the lines that come before it."""
    lines = ["Time,Temp,Event"]
    for row, (time, value) in enumerate(zip(times, WAVE, strict=True)):
        lines += [*extra.get(row, ()), f"{time},{value},"]
    path.write_text("\n".join(lines).replace("T0", " 0").replace("T1", " 1").replace("T2", " 2") + "\n")
    return path


@pytest.mark.parametrize("step", GRIDS)
@pytest.mark.parametrize("share", [0, 0.01, 0.1, 0.5, 0.7, 0.99])
def test_events_and_stray_readings_are_left_out_and_named(step, share, tmp_path):
    times = GRIDS[step]
    odd = [times[row] + (times[row + 1] - times[row]) * share for row in (0, 21, 43)]
    extra = {0: [f"{odd[0]},,Logged"], 22: [f"{odd[1]},99,"], 43: [f"{odd[2]},,Logged"]}
    data = dl.prepare(dl.read_table(write_log(tmp_path / "log.csv", times, extra), keep_codes=["Temp"]))
    line = data.series.timeline
    assert str(line.step) == step
    assert_array_equal(line.times, times)
    assert_array_equal(data.series.columns["Temp"], WAVE)
    assert data.notes[0] == (
        "Left out 3 rows where the time repeats or lies between the regular ones: lines 2, 25 and 47."
    )


@pytest.mark.parametrize(
    ("step", "stray"),
    [
        ("1 hour", "2024-01-03T11:40"),
        ("1 hour", "2023-12-31T23:25"),
        ("1 business day", "2024-01-13"),
        ("1 month", "2024-12-26"),
        ("3 months", "2012-02-01"),
    ],
)
def test_a_stray_that_could_pass_for_a_step_does_not_change_the_grid(step, stray):
    axis = axis_of(np.append(GRIDS[step], np.datetime64(stray)))
    assert (str(axis.step), axis.slots.tolist()) == (step, [*range(N), -1])


@pytest.mark.parametrize("minutes", [1, 10, 60])
def test_the_first_of_the_hours_that_repeat_in_autumn_is_kept(minutes):
    times = START + np.concatenate([np.arange(0, 180, minutes), np.arange(120, 420, minutes)]).astype("m8[m]")
    slots = axis_of(times).slots
    assert np.flatnonzero(slots < 0).tolist() == list(range(180 // minutes, 240 // minutes))


def test_jitter_gaps_a_restart_and_future_rows_survive_a_burst_of_events():
    slots = np.array([*range(40), 50, *range(60, 100)])
    seconds = 600 * slots + np.random.default_rng(0).integers(-4, 5, len(slots)) + 200 * (slots >= 80)
    times = START + np.concatenate([seconds, 6200 + np.arange(15)]).astype("m8[s]")
    axis = axis_of(times, np.arange(len(times)) < len(slots) - 6)
    assert axis.slots.tolist() == [*slots, *[-1] * 15]


@pytest.mark.parametrize("seed", range(20))
def test_irregular_times_are_still_refused(seed):
    seconds = np.random.default_rng(seed).choice(10**6, 15 + 5 * seed, replace=False)
    with pytest.raises(dl.DataError, match="no regular grid"):
        axis_of(START + seconds.astype("m8[s]"))


@pytest.mark.parametrize("repeated", [12, N])
def test_times_that_often_repeat_are_still_refused(repeated):
    with pytest.raises(dl.DataError, match="more than once"):
        axis_of(np.append(GRIDS["1 day"], GRIDS["1 day"][:repeated]))


def test_a_file_to_predict_may_have_odd_rows_too(tmp_path, capsys):
    times = GRIDS["1 hour"]
    clean = write_log(tmp_path / "clean.csv", times, {})
    log = write_log(tmp_path / "log.csv", times, {30: [f"{times[30]},,Logged"], 41: [f"{times[40] + 200},99,"]})
    model = dl.train(dl.prepare(dl.read_table(clean), lags=3), hidden=()).model
    model.save(tmp_path / "log.dlmodel")
    raw = model.raw(log)
    assert np.isnan(raw[[30, 42]]).all()
    assert_array_equal(np.delete(raw, [30, 42], axis=0), model.raw(clean))
    assert main(["predict", str(tmp_path / "log.dlmodel"), str(log)]) == 0
    assert "regular ones: rows 31 and 43 of the data." in capsys.readouterr().err
