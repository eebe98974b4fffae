"""A workbook whose formulas compute the model: type inputs in a row, and fill the row down for more."""

import io
from collections.abc import Iterator
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name, xl_range_abs, xl_rowcol_to_cell

from descentlab.data.variables import Variable, expand
from descentlab.errors import DataError
from descentlab.model.export import outline
from descentlab.model.model import Model

_ACTIVATIONS = {
    "tanh": "TANH({0})",
    "logistic": "0.5+0.5*TANH(({0})/2)",
    "softplus": "MAX({0},0)+LN(1+EXP(-ABS({0})))",
    "relu": "MAX({0},0)",
}
_MAX_COLUMNS = 16_384
_HEADING, _FIRST_ROW, _ROWS = 3, 4, 20
_DAYS_BEFORE_1970 = 25_569  # Spreadsheets count days from the end of 1899.


def render(model: Model, name: str) -> bytes:
    working = len(outline.features(model)) + sum(len(layer.weights) for layer in outline.layers(model))
    if len(model.inputs) + len(model.targets) + working + 2 > _MAX_COLUMNS:
        raise DataError(f"This model needs {working:,} columns of working, and a sheet has {_MAX_COLUMNS:,}.")
    content = io.BytesIO()
    with Workbook(content, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        _Writer(book, model).write()
    return content.getvalue()


class _Writer:
    """Each formula is stored with its value, for viewers that do not calculate."""

    def __init__(self, book: Any, model: Model) -> None:
        self._model = model
        self._sheet, self._inputs, self._weights = map(book.add_worksheet, ("Predict", "Inputs", "Weights"))
        self._bold = book.add_format({"bold": True, "text_wrap": True, "bottom": 1, "valign": "bottom"})
        self._title, self._faint = book.add_format({"bold": True}), book.add_format({"font_color": "#808080"})
        self._typed = book.add_format({"bg_color": "#FFF8DC"})
        self._date = book.add_format({"bg_color": "#FFF8DC", "num_format": "yyyy-mm-dd hh:mm"})
        self._result = book.add_format({"bg_color": "#E2EEFA", "bold": True})
        self._first_working = len(model.inputs) + len(model.targets) + 2

    def write(self) -> None:
        model, sheet = self._model, self._sheet
        self._write_inputs()
        self._write_weights()
        sheet.write_string(0, 0, outline.headline(model), self._title)
        sheet.write_string(
            1, 0, "Type inputs in the yellow cells. For more rows, copy a whole row down. The grey columns are working."
        )
        names = [v.label for v in model.inputs] + [f"Predicted {t.label}" for t in model.targets] + ["Warning"]
        for column, name in enumerate(names):
            sheet.write_string(_HEADING, column, name, self._bold)
        sheet.set_column(0, len(names) - 2, 16)
        sheet.set_column(len(names) - 1, len(names) - 1, 24)
        sheet.freeze_panes(_FIRST_ROW, 0)
        examples = outline.check_values(model)[0]
        for i in range(_ROWS):
            self._write_row(_FIRST_ROW + i, examples[i] if i < len(examples) else None)

    def _write_inputs(self) -> None:
        sheet = self._inputs
        sheet.set_column(0, 0, 36)
        sheet.set_column(1, 4, 16)
        sheet.write_row(
            0, 0, ["Input", "Lowest in training", "Highest in training", "If left empty", "Categories"], self._bold
        )
        for row, variable in enumerate(self._model.inputs, start=1):
            sheet.write_string(row, 0, variable.label)
            for column, value in enumerate((variable.low, variable.high, variable.fill), start=1):
                if value is not None and not (variable.categories and column < 3):
                    self._write_value(sheet, row, column, variable, value)
            for column, category in enumerate(variable.categories, start=4):
                sheet.write_string(row, column, category)
            if variable.categories:
                rule = {
                    "validate": "list",
                    "source": f"=Inputs!{xl_range_abs(row, 4, row, 3 + len(variable.categories))}",
                }
                self._sheet.data_validation(_FIRST_ROW, row - 1, _FIRST_ROW + _ROWS - 1, row - 1, rule)

    def _write_value(self, sheet: Any, row: int, column: int, variable: Variable, value: float | None) -> None:
        look = self._date if variable.kind == "time" else self._typed
        if value is None:
            sheet.write_blank(row, column, None, look)
        elif variable.categories:
            sheet.write_string(row, column, variable.show(value), look)
        else:
            sheet.write_number(row, column, value + (_DAYS_BEFORE_1970 if variable.kind == "time" else 0), look)

    def _write_weights(self) -> None:
        self._weights.write_row(0, 0, ["Unit", "Bias", "Weights"], self._bold)
        self._weights.set_column(0, 0, 30)
        row = 0
        for layer in outline.layers(self._model):
            for unit, weights in enumerate(layer.weights.tolist(), start=1):
                row += 1
                self._weights.write_row(
                    row, 0, [f"Network {layer.member + 1}, layer {layer.depth + 1}, unit {unit}", *weights]
                )

    def _write_row(self, row: int, raw: Any) -> None:
        model, sheet, count = self._model, self._sheet, len(self._model.inputs)
        for column, variable in enumerate(model.inputs):
            self._write_value(sheet, row, column, variable, None if raw is None else raw[column])
        typed = f"{xl_rowcol_to_cell(row, 0, col_abs=True)}:{xl_rowcol_to_cell(row, count - 1, col_abs=True)}"

        def put(column: int, formula: str, look: Any, value: object) -> None:
            sheet.write_formula(row, column, f'=IF(COUNTA({typed})=0,"",{formula})', look, value)

        values = iter(()) if raw is None else self._working_values(raw)
        totals: list[list[str]] = [[] for _ in model.targets]
        for column, (name, formula, output) in enumerate(self._working(row), self._first_working):
            put(column, formula, self._faint, next(values, ""))
            sheet.write_string(_HEADING, column, name, self._faint)
            if output is not None:
                totals[output].append(xl_rowcol_to_cell(row, column))
        for i, (offset, factor) in enumerate(outline.output_scaling(model)):
            value = "" if raw is None else model.outputs(raw[None])[0, i]
            put(count + i, f"{_number(offset)}+{_number(factor)}*({'+'.join(totals[i])})", self._result, value)
        cells = f"TRANSPOSE({typed})"
        low, high = (f"Inputs!{xl_range_abs(1, column, count, column)}" for column in (1, 2))
        outside = f"SUM(ISNUMBER({cells})*ISNUMBER({low})*(({cells}<{low})+({cells}>{high})))"
        warning = f'{{=IF({outside}>0,"Outside the training range","")}}'
        place = row, count + len(model.targets)
        sheet.write_array_formula(*place, *place, warning, None, "")

    def _working(self, row: int) -> Iterator[tuple[str, str, int | None]]:
        """For each column of working: its heading, its formula, and the output that it adds to, if any."""
        features = outline.features(self._model)
        for i, feature in enumerate(features, start=1):
            variable, cell = feature.variable, xl_rowcol_to_cell(row, feature.source)
            fill = "NA()" if variable.fill is None else f"Inputs!$D${feature.source + 2}"
            value = f'IF({cell}="",{fill},{cell})'
            value = f"({value}-{_DAYS_BEFORE_1970})" if variable.kind == "time" else value
            test = f"IF(EXACT({{0}},Inputs!${xl_col_to_name(4 + (feature.category or 0))}${feature.source + 2}),1,0)"
            yield (
                f"scaled {i}",
                outline.feature_formula(feature, value, test, "ASINH({})", _number).replace(" ", ""),
                None,
            )
        column, line, previous = self._first_working + len(features), 0, 0
        for layer in outline.layers(self._model):
            units, width = layer.weights.shape
            start, previous = previous if layer.depth else self._first_working, column
            signals = f"{xl_rowcol_to_cell(row, start)}:{xl_rowcol_to_cell(row, start + width - 2)}"
            for unit in range(units):
                line, column = line + 1, column + 1
                total = f"Weights!$B${line + 1}+SUMPRODUCT({signals},Weights!{xl_range_abs(line, 2, line, width)})"
                formula = _ACTIVATIONS[layer.activation].format(total) if layer.activation else total
                yield (
                    f"unit {layer.member + 1}.{layer.depth + 1}.{unit + 1}",
                    formula,
                    None if layer.activation else unit,
                )

    def _working_values(self, raw: Any) -> Iterator[float]:
        scaled = self._model.x_scaling.apply(expand(self._model.inputs, raw[None]))
        yield from scaled[0].tolist()
        for network, weights in self._model.members:
            for signal in network.signals(weights, scaled)[1:]:
                yield from signal[:, 0].tolist()


def _number(value: float) -> str:
    return outline.literal(value).upper()
