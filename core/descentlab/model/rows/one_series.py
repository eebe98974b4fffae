"""A pandas or polars series is one column. Only an index that holds the names of inputs makes it a row."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from descentlab.common.errors import DataError
from descentlab.common.frames import is_of, name_of
from descentlab.model.rows.given import has_all, listed, named_columns
from descentlab.model.rows.worked_out import to_read
from descentlab.reading.frames import index_columns, series_column
from descentlab.reading.table import Column

if TYPE_CHECKING:
    from descentlab.model.model import Model


def series_columns(model: "Model", series: Any, zones: Mapping[str, str]) -> list[Column]:
    if _is_a_row(model, series):
        return named_columns(dict(series.items()), zones) or []
    index = index_columns(series, zones)
    name = name_of(series.name)
    if not (name and model.named):
        name = _only_column(model, [column.name for column in index])
    return [series_column(name, series, zones.get(name, "")), *index]


def _is_a_row(model: "Model", series: Any) -> bool:
    if not is_of("pandas", series, "Series") or is_of("pandas", series.index, "PeriodIndex"):
        return False
    has_words = series.index.dtype.kind == "O"
    # Columns may be labelled 0, 1, 2, but so are the rows of most columns.
    if not (has_words or len(series) <= len(model.inputs) + len(model.dropped) + len(model.targets)):
        return False
    labels = list(map(name_of, series.index))
    if not has_words:
        return len(model.inputs) > 1 and has_all(model.inputs, labels)
    # With one name misspelt it is still a row, and is refused as one.
    return any(has_all([variable], labels) for variable in to_read(model.inputs, labels))


def _only_column(model: "Model", in_index: list[str]) -> str:
    """The name of the column that a series must be, where its own name does not say."""
    inputs = to_read([v._replace(lag=0) for v in model.inputs if not v.gives_season], in_index)
    needed = list({v.column: v for v in inputs if v.column not in in_index}.values())
    if len(needed) > 1 or (needed and model.dropped):
        raise DataError(
            f"A series is one column, but the model was fitted to several, and needs columns that are not there: "
            f"{listed(needed)}. For one row, give a list, a dict, or a series whose index holds those names."
        )
    return needed[0].column if needed else ""
