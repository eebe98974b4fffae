"""The workbook's sheet Forecast, which continues a series. It holds numbers, and no formulas."""

from typing import Any

import numpy as np

from descentlab.data.variables import encode
from descentlab.export.description import title
from descentlab.export.excel_cells import DAYS_BEFORE_1970, Looks, height_for, write_text
from descentlab.model.model import Model
from descentlab.model.predictions import ForecastPlan, forecast_table, input_columns, inputs_ahead
from descentlab.reading.table import Column, Table

_FEWEST_STEPS = 12
_MOST_STEPS = 400
_SEASONS_SHOWN = 2
_FIRST_DATE = 61  # Excel has no dates before 1900, and counts wrongly until the March of that year.
_FIXED = "These numbers continue the series from its end. They do not change with the sheet Predict."

# Widths are in characters.
_COLUMN_WIDTH = 17
_LETTERS_IN_A_LINE = 15  # Of a heading, which is bold.
_CHART_COLUMNS = 6
_CHART_ROWS = 19
_MOST_LABELS = 12
_CHART_SIZE = {"width": 720, "height": 360}
_FORECAST_LINE = {"color": "#1F5FA8", "width": 2}
_BAND_LINE = {"color": "#8FB3DC", "width": 1, "dash_type": "dash"}


def add_forecast(book: Any, model: Model, looks: Looks, plan: ForecastPlan) -> None:
    steps = plan.steps or _steps(model)
    table = forecast_table(model, model.forecast(steps, plan.level, inputs=plan.inputs), plan.level)
    inputs = input_columns(model, inputs_ahead(model, steps, plan.inputs)) if plan.inputs else []
    columns = [*table.columns, *inputs]
    sheet = book.add_worksheet("Forecast")
    sheet.hide_gridlines(2)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    last_column = len(columns) + _CHART_COLUMNS
    sheet.set_column(0, last_column, _COLUMN_WIDTH)
    write_text(sheet, 0, 0, title(model), looks.title)
    sentences = [_FIXED, *_verdicts(model), *table.notes]
    for row, sentence in enumerate(sentences, start=1):
        sheet.merge_range(row, 0, row, last_column, "", looks.paragraph)
        write_text(sheet, row, 0, sentence, looks.paragraph)
        sheet.set_row(row, height_for(sentence, _COLUMN_WIDTH * last_column))
    top = len(sentences) + 2
    sheet.set_row(top, max(height_for(column.name, _LETTERS_IN_A_LINE) for column in columns))
    for position, column in enumerate(columns):
        write_text(sheet, top, position, column.name, looks.heading_at_right)
    time_pattern = _write_times(book, sheet, top + 1, table.columns[0])
    for i, target in enumerate(model.targets):
        positions = _columns_of(model, table, i)
        for position in positions:
            look = looks.of_result(target, model.coding.link_of(i), bold=position == positions[0])
            sheet.write_column(top + 1, position, _numbers(table.columns[position]), look)
        chart = _chart(book, top, len(table.columns[0].values), positions, time_pattern)
        sheet.insert_chart(top + 1 + i * _CHART_ROWS, len(columns), chart, {"x_offset": 20})
    for position, column in enumerate(inputs, start=len(table.columns)):
        if column.kind == "number":
            sheet.write_column(top + 1, position, _numbers(column))
        else:
            for row, word in enumerate(column.values, start=top + 1):
                write_text(sheet, row, position, word, None)


def _numbers(column: Column) -> list[float | None]:
    """A step that has no value gets an empty cell, and not an error."""
    return [None if np.isnan(value) else value for value in column.values.tolist()]


def _steps(model: Model) -> int:
    """Two of the longest season that there is room for."""
    periods = model.baseline.periods if model.baseline else []
    spans = [round(_SEASONS_SHOWN * period) for period in periods]
    # A season that is too long to show twice, such as a year of days, is shown once if it is the only one.
    fitting = [span for span in spans if span <= _MOST_STEPS] or [min(round(p), _MOST_STEPS) for p in periods]
    return max([_FEWEST_STEPS, *fitting])


def _verdicts(model: Model) -> list[str]:
    if model.outlook is None:
        return []
    names = [f"{target.name}: " for target in model.targets] if len(model.targets) > 1 else [""]
    return [name + model.outlook.backtest.verdict(i) for i, name in enumerate(names)]


def _columns_of(model: Model, table: Table, target: int) -> range:
    """The target's forecast, and then the ends of its band if it has one."""
    each = (len(table.columns) - 1) // len(model.targets)
    return range(1 + target * each, 1 + (target + 1) * each)


def _write_times(book: Any, sheet: Any, first: int, times: Column) -> str:
    """Gives the pattern in which they are shown."""
    values = encode(times.values)
    pattern = "General"
    if times.kind == "time":
        values = values + DAYS_BEFORE_1970
        pattern = "yyyy-mm-dd hh:mm" if (values % 1).any() else "yyyy-mm-dd"
        if len(np.unique(times.values.astype("M8[m]"))) < len(values):
            pattern += ":ss"
    cells = values.tolist()
    if times.kind == "time" and values.min() < _FIRST_DATE:
        cells = np.datetime_as_string(times.values, "auto").tolist()
    sheet.write_column(first, 0, cells, book.add_format({"num_format": pattern, "align": "right"}))
    return pattern


def _chart(book: Any, top: int, steps: int, positions: range, time_pattern: str) -> Any:
    """Its names refer to cells, so the user's text is never read as a formula."""
    chart = book.add_chart({"type": "line"})
    for position in positions:
        series = {
            "name": ["Forecast", top, position],
            "categories": ["Forecast", top + 1, 0, top + steps, 0],
            "values": ["Forecast", top + 1, position, top + steps, position],
            "line": _FORECAST_LINE if position == positions[0] else _BAND_LINE,
        }
        chart.add_series(series)
    # An axis of dates would put all the hours of a day in one place.
    labels = {"text_axis": True, "num_format": time_pattern, "interval_unit": max(steps // _MOST_LABELS, 1)}
    chart.set_x_axis(labels | {"label_position": "low", "major_tick_mark": "none", "num_font": {"rotation": -45}})
    chart.set_y_axis({"major_gridlines": {"visible": True, "line": {"color": "#E5E5E5"}}})
    chart.set_title({"none": True})
    chart.set_legend({"position": "bottom"})
    chart.set_size(_CHART_SIZE)
    return chart
