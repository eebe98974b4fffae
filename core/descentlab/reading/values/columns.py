"""Decides each column's kind, and gathers its cells from the rows."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from descentlab.common.arrays import Indices
from descentlab.common.errors import DataError
from descentlab.common.wording import counted
from descentlab.reading.grid import Grid
from descentlab.reading.limits import check_cells
from descentlab.reading.notes import Notes, line_list, listed, quoted
from descentlab.reading.options import AmbiguousData
from descentlab.reading.structure.body import Body
from descentlab.reading.structure.events import event_rows
from descentlab.reading.structure.layout import Layout
from descentlab.reading.table import Column, Kind
from descentlab.reading.values.cells import look_of, written_bound
from descentlab.reading.values.codes import clear_codes
from descentlab.reading.values.dates import DateColumn
from descentlab.reading.values.digits import with_times
from descentlab.reading.values.identifiers import why_no_quantity
from descentlab.reading.values.numbers import NumberColumn, choose_styles
from descentlab.reading.values.own_marks import check_columns, clear_own_codes
from descentlab.reading.values.words import WordColumn

Gatherer = NumberColumn | DateColumn | WordColumn
# A column is tried as numbers even if its sample is mostly words, since the whole column has the last say.
_WORDS_PER_NUMBER = 4
# With fewer rows or terms, a value is too often the sum of those above it by chance, as in 1, 2, 3.
_FEWEST_ROWS_WITH_SUMS = 5
_FEWEST_TERMS = 3
# A written sum may be rounded by this share of itself.
_SUM_TOLERANCE = 1e-6


@dataclass(frozen=True)
class Gathered:
    """The columns, and what reading them has settled."""

    columns: list[Column]
    lines: Indices  # On which each row starts.
    last_line: int
    decimal: str | None
    date_order: str | None
    remarks: list[int]  # The lines within the table that hold words and no data.


def gather(grid: Grid, layout: Layout, names: list[str], notes: Notes, progress: Callable[[float], None]) -> Gathered:
    check_cells(layout.n_lines, len(names))
    options = notes.options
    forced = dict(options.kinds)
    check_columns(options, names)
    gatherers, decimal = _gatherers(grid, layout, names, notes)

    def feed(body: Body, chosen: dict[str, Gatherer]) -> list[Indices]:
        """Returns the lines of each batch's rows."""
        lines: list[Indices] = []
        for batch in body.batches():
            for index, name in enumerate(names):
                if name in chosen:
                    chosen[name].add(batch, index)
            lines.append(_as_array(batch.lines))
            progress((batch.lines[-1] - layout.first) / layout.n_lines)
        return lines

    body = Body(grid, layout, len(names), notes)
    batches = feed(body, gatherers)
    if not batches:
        raise DataError("There is no table here: no line holds data.")
    lines = np.concatenate(batches)
    last_row = int(lines[-1])
    body.report()

    found, date_order = _dates(gatherers, notes)
    for name, gatherer in gatherers.items():
        if isinstance(gatherer, NumberColumn) and (name in forced or gatherer.is_mostly_numbers()):
            found[name] = Column(name, "number", gatherer.values(), gatherer.style.unit)
            gatherer.finish(name, notes)
        progress(1)
    # The sample promised numbers or dates in these, and the whole column did not bear it out.
    again: dict[str, Gatherer] = {
        name: WordColumn()
        for name, gatherer in gatherers.items()
        if name not in found and not isinstance(gatherer, WordColumn)
    }
    if again:
        feed(Body(grid, layout, len(names), Notes(options)), again)
        note_words({name: gatherers[name] for name in again}, notes)
    gatherers |= again
    for name, gatherer in gatherers.items():
        if isinstance(gatherer, WordColumn):
            found[name] = gatherer.column(name, forced.get(name), notes)
            progress(1)
    _note_marks(gatherers, notes)

    columns = [found[name] for name in names]
    last = body.last
    if not options.last_line and _ends_with_sums(columns):
        text = f"Skipped line {last_row}, which holds the sums of the rows above it."
        notes.add(text, "It is data", last_line=last)
        columns = [replace(column, values=column.values[:-1]) for column in columns]
        lines = lines[:-1]
        last = last_row - 1
    if names[0] not in options.keep_codes and (events := event_rows(columns)).any():
        text = f"Skipped {line_list(lines[events].tolist())}, where a negative {quoted(names[0])} marks an event."
        notes.add(text, "It is data", keep_codes=(*options.keep_codes, names[0]))
        columns = [replace(column, values=column.values[~events]) for column in columns]
        lines = lines[~events]
    columns = without_codes(columns, layout.preamble, notes)
    columns = with_times(columns, notes)
    return Gathered(columns, lines, last, decimal, date_order, body.remarks)


def _as_array(lines: Sequence[int]) -> Indices:
    """Most batches have no gaps, and are then not gone through line by line."""
    is_unbroken = lines[-1] - lines[0] == len(lines) - 1
    return np.arange(lines[0], lines[-1] + 1, dtype=np.int32) if is_unbroken else np.array(lines, np.int32)


def without_codes(columns: list[Column], preamble: str, notes: Notes) -> list[Column]:
    """The columns with NaN in place of the user's codes for a missing value, and of those that are found."""
    numbers = {column.name: column.values for column in columns if column.kind == "number"}
    given = {name: clear_own_codes(name, values, name == columns[-1].name, notes) for name, values in numbers.items()}
    found_codes = clear_codes(numbers, preamble, notes)
    return [
        replace(column, codes=(*given[column.name], *found_codes.get(column.name, ())))
        if column.name in numbers
        else column
        for column in columns
    ]


def _note_marks(gatherers: dict[str, Gatherer], notes: Notes) -> None:
    if marks := sum((gatherer.marks for gatherer in gatherers.values()), Counter()):
        spelled = listed([quoted(mark) for mark, _ in marks.most_common()])
        notes.add(f"Took {spelled} for a missing value ({counted(marks.total(), 'cell')}).")


def note_words(given_up: dict[str, Gatherer], notes: Notes) -> None:
    """Say why columns that began as numbers or dates were read as words."""
    codes = [name for name, each in given_up.items() if isinstance(each, NumberColumn) and each.holds_codes()]
    for name in codes:
        text = f"Read {quoted(name)} as words: it holds codes, some with letters and some with a zero in front."
        notes.add_about_kind(text, "Read as numbers", name, "number")
    truths = [name for name, each in given_up.items() if isinstance(each, NumberColumn) and each.holds_truths()]
    if others := [name for name in given_up if name not in (*codes, *truths)]:
        lacking = dict.fromkeys("dates" if isinstance(given_up[name], DateColumn) else "numbers" for name in others)
        names = listed([quoted(name) for name in others])
        first = given_up[others[0]]
        strays = first.unreadable.most_common(1) if isinstance(first, NumberColumn) else []
        example = f", such as {quoted(strays[0][0])}" if strays else ""
        text = f"Read {names} as words: too many cells are not {' or '.join(lacking)}{example}."
        kinds = [(name, "time" if isinstance(given_up[name], DateColumn) else "number") for name in others]
        notes.add(text, "Count those as missing", kinds=(*notes.options.kinds, *kinds))


def _gatherers(grid: Grid, layout: Layout, names: list[str], notes: Notes) -> tuple[dict[str, Gatherer], str | None]:
    rows = [row.cells for row in grid.sample(layout.first, layout.last)]
    rows = [cells for cells in rows if layout.profile.may_be_data(cells)]
    missing = {name: notes.options.missing_words(name) for name in names}
    samples = {
        name: [cells[at] for cells in rows if at < len(cells) and cells[at].strip().lower() not in missing[name]]
        for at, name in enumerate(names)
    }
    kinds = {name: kind_of(name, cells, notes) for name, cells in samples.items()}
    numeric = {name: cells for name, cells in samples.items() if kinds[name] == "number"}
    styles, decimal = choose_styles(numeric, grid.separator, notes)
    # A sheet's own numbers have points, whatever is typed in its text cells.
    either_mark = notes.options.decimal is None or grid.separator is None
    gatherers: dict[str, Gatherer] = {}
    for name, kind in kinds.items():
        if kind == "number":
            gatherers[name] = NumberColumn(styles[name], layout.n_lines, missing[name], either_mark=either_mark)
        else:
            gatherers[name] = DateColumn(missing[name]) if kind == "time" else WordColumn()
    return gatherers, decimal


def kind_of(name: str, sample: list[str], notes: Notes) -> Kind:
    """The kind that was asked for, or else the one that a column's name and some of its cells suggest."""
    if forced := dict(notes.options.kinds).get(name):
        return forced
    kind = _likely_kind(sample)
    if kind == "number" and (why := why_no_quantity(name, sample)):
        notes.add_about_kind(f"Read {quoted(name)} as words: {why}.", "Read as numbers", name, "number")
        return "text"
    return kind


def _likely_kind(cells: list[str]) -> Kind:
    looks = Counter(map(look_of, cells))
    numbers = looks["number"] + looks["amount"]
    if numbers and looks["words"]:
        # Most of a laboratory's column may lie below its limit. Bounds alone are categories.
        looks["words"] -= sum(1 for cell in cells if written_bound(cell))
    if looks["date"] > numbers + looks["words"]:
        return "time"
    # A column of flags such as * holds nothing but marks.
    if looks["mark"] and looks["blank"] and not numbers:
        return "text"
    return "number" if _WORDS_PER_NUMBER * numbers >= looks["words"] + looks["date"] else "text"


def _dates(gatherers: dict[str, Gatherer], notes: Notes) -> tuple[dict[str, Column], str | None]:
    """The date columns, and their order if they share one. One column may settle it for the others."""
    forced = dict(notes.options.kinds)
    waiting = [(name, each) for name, each in gatherers.items() if isinstance(each, DateColumn)]
    is_log = any(gatherer.tells_the_time() for _, gatherer in waiting)
    found: dict[str, Column] = {}
    orders: set[str] = set()
    for is_last_chance in (False, True):
        tried = waiting
        waiting = []
        for name, gatherer in tried:
            try:
                column = gatherer.column(name, notes, min(orders, default=None), forced=name in forced, is_log=is_log)
            except AmbiguousData:
                if is_last_chance:
                    raise
                waiting.append((name, gatherer))
                continue
            if column is not None:
                found[name] = column
                if gatherer.order:
                    orders.add(gatherer.order)
    return found, orders.pop() if len(orders) == 1 else None


def _ends_with_sums(columns: list[Column]) -> bool:
    """Whether the last row is a row of totals that has no telling label."""
    if len(columns[0].values) < _FEWEST_ROWS_WITH_SUMS:
        return False
    candidates = [column for column in columns if column.kind == "number" and abs(column.values[-1]) > 0]
    sums = sum(map(_ends_with_its_sum, candidates))
    starts_blank = bool(replace(columns[0], values=columns[0].values[-1:]).missing[0])
    return sums > len(candidates) / 2 and (sums > 1 or starts_blank)


@np.errstate(all="ignore")
def _ends_with_its_sum(column: Column) -> bool:
    above = column.values[:-1]
    total = above.sum()
    if np.isnan(total):
        total = np.nansum(above)
    matches = abs(total - column.values[-1]) < _SUM_TOLERANCE * abs(total)
    return bool(matches and np.count_nonzero(above) >= _FEWEST_TERMS)
