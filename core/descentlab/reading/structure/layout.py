"""Finds where the table starts and ends among titles, comments, other tables and footers."""

from dataclasses import dataclass
from itertools import chain

import numpy as np

from descentlab.common.errors import DataError
from descentlab.reading.grid import Grid, Row, plain_numbers
from descentlab.reading.notes import Notes, line_range, quoted
from descentlab.reading.structure.footers import last_data_line, with_adjoining_records
from descentlab.reading.structure.header import Header
from descentlab.reading.structure.header_search import find_header
from descentlab.reading.structure.lining_up import as_names
from descentlab.reading.structure.number_labels import are_labels
from descentlab.reading.structure.profile import KEY_AND_VALUE, Profile, is_empty
from descentlab.reading.structure.settings import are_settings, describes_the_run
from descentlab.reading.structure.several_tables import FEWEST_ROWS, ask_which_table, holds_a_table
from descentlab.reading.values.cells import is_comment, look_of

# This many typical rows are the table itself, and no longer something that precedes it.
_SURE_ROWS = 60
# The search for those rows gives up here, so that a file with none is not gone through to its end.
_LONGEST_HEAD = 20_000
# Names are looked for this far above the data.
_LONGEST_MARGIN = 300
# Rows that look like data may be a preamble if they are this few, or no more than the rows that follow them.
_SHORT_PREAMBLE = 2
# Units and codes may stand between the names and the data, so names are looked for this many rows up.
_ROWS_UP_TO_NAMES = 3
_LONGEST_TITLE_OVER_WORDS = 20
# About every second line of a double-spaced file is empty. Fewer than one in three are gaps in the data.
_LINES_PER_GAP = 3
# The steps of a time or a sweep stay within this many usual ones, and no reading leaps by this many of its longest.
_UNEVEN_STEP = 2
_LEAP = 10


@dataclass(frozen=True)
class Layout:
    """The table is on lines `first` to `last`. `preamble` is the text above it."""

    profile: Profile
    header: Header | None
    first: int
    last: int
    preamble: str
    blank_lines_are_rows: bool

    @property
    def n_lines(self) -> int:
        return self.last - self.first + 1


def search_range(n_lines: int, notes: Notes) -> tuple[int, int]:
    """The lines that the options leave for the data."""
    options = notes.options
    first = options.first_line or (options.header_line or 0) + 1
    last = min(options.last_line or n_lines, n_lines)
    if (options.header_line or 0) >= first:
        raise DataError(f"The names on line {options.header_line} must come before the data on line {first}.")
    if first > last:
        raise DataError(f"There are no data from line {first} to line {last}.")
    return first, last


def find_layout(grid: Grid, notes: Notes) -> Layout:
    options = notes.options
    start, stop = search_range(grid.n_lines, notes)
    sample = grid.sample(start, stop)
    profile = Profile.of(sample)
    head = _head(grid, profile, start, stop)
    if not head:
        raise DataError("There is no table here: every line is empty.")
    at = 0 if options.first_line else _first_data_row(head, profile, may_have_names=options.header_line is None)
    data = [row for row in head[at:] if profile.may_be_data(row.cells)]
    above = [*grid.rows(max(1, head[0].line - _LONGEST_MARGIN), head[0].line - 1), *head[:at]]

    header = _header(above, data, grid, profile, options.header_line, stop)
    first = next((row.line for row in head[at:] if not is_empty(row.cells)), stop + 1)
    if not options.first_line:
        first = _with_faulty_rows(first, above, header, profile, take_names=options.header_line == 0)
        first = _below_details(first, head, stop, has_names=header is not None or options.header_line == 0)
    if first > stop:
        raise DataError("The file has a line of names but no rows of data.")
    last = stop
    if not options.last_line:
        last = last_data_line(grid, profile, first, stop, sample)
        last = with_adjoining_records(grid, profile, last, stop)

    above = [row for row in (*above, *head[at:]) if row.line < first]
    skipped = chain((row for row in above if row.line >= start), grid.rows(last + 1, stop))
    if holds_a_table(skipped, last - first + 1) and not options.last_line:
        ask_which_table(grid, options.header_line or start, stop, notes)
    if not (profile.looks or options.first_line or options.header_line is not None):
        _ask_if_only_words(above, header, first, notes)
    _note_above(above, header, grid, notes)
    _note_below(grid, last, stop, notes)
    grid.settle_table(header.last_row.end if header else 0, first, last, notes)
    # In a single column an empty line is a missing value, unless the lines are double-spaced.
    blanks = [is_empty(row.cells) for row in sample if first <= row.line <= last]
    blanks_are_rows = profile.width == 1 and not grid.names and _LINES_PER_GAP * sum(blanks) < len(blanks)
    preamble = "\n".join(" ".join(row.cells) for row in above)
    return Layout(profile, header, first, last, preamble, blanks_are_rows)


def _ask_if_only_words(above: list[Row], header: Header | None, first: int, notes: Notes) -> None:
    """A table of words starts near the top. Far down a file, even rows of words are a list of settings."""
    start = header.names.line if header else first
    lines = [row for row in above if row.line < start and not (is_empty(row.cells) or is_comment(row.cells[0]))]
    if len(lines) > _LONGEST_TITLE_OVER_WORDS:
        raise notes.question(
            f"Found no table of numbers, only lines of words from line {start} on. "
            "The file may hold settings alone, or may have been cut off before its data.",
            {"Read the words": {"header_line": header.names.line if header else 0, "first_line": first}},
        )


def _header(
    above: list[Row], data: list[Row], grid: Grid, profile: Profile, header_line: int | None, stop: int
) -> Header | None:
    """The header on the line that the user chose, or else the one that is found."""
    if header_line != 0 and grid.names and data:
        return Header(Row(data[0].line - 1, data[0].line - 1, list(grid.names)), is_listed=True)
    if header_line is None:
        found = find_header(_without_faulty_rows(above, data, profile), data, grid, profile)
        n_rows = stop - data[0].line + 1 if data else 0
        is_no_header = found and (are_settings(found, above, profile, n_rows) or describes_the_run(found, above, data))
        return None if is_no_header else found
    if header_line == 0:
        return None
    named = as_names(next(grid.rows(header_line, stop)), data, grid, profile)
    # The search may add a row of units to the chosen names.
    found = find_header([row for row in above if row.line >= named.line], data, grid, profile)
    return found if found and found.names.line == named.line else Header(named)


def _head(grid: Grid, profile: Profile, start: int, stop: int) -> list[Row]:
    """The rows from the first that is not empty until well into the table."""
    head: list[Row] = []
    typical = 0
    for row in grid.rows(start, stop):
        if head or not is_empty(row.cells):
            head.append(row)
            typical += profile.is_typical(row.cells)
        if typical == _SURE_ROWS or len(head) == _LONGEST_HEAD:
            break
    return head


def _first_data_row(head: list[Row], profile: Profile, *, may_have_names: bool) -> int:
    """The index of the first typical row that is neither a part of the preamble nor the names."""
    typical = [index for index, row in enumerate(head) if profile.is_typical(row.cells)]
    if not typical:
        return next((index for index, row in enumerate(head) if profile.may_be_data(row.cells)), 0)
    at = typical[0]
    if not may_have_names:
        return at
    for rows_before, index in enumerate(typical[1:], 1):
        may_be_preamble = rows_before <= max(len(typical) - rows_before, _SHORT_PREAMBLE)
        if may_be_preamble and _starts_anew(head, at, index, profile):
            at = index
    cells = head[at].cells
    below = [head[index] for index in typical if index > at]
    if not profile.looks:
        # In a table of words alone, the first row is the names unless one of its cells recurs in its column.
        repeats = any(a == b != "" for row in below for a, b in zip(cells, row.cells, strict=False))
        return at if repeats else at + 1
    has_names_above = at > 0 and _names_all(head[at - 1].cells, profile)
    is_names = not has_names_above and are_labels(cells, below, profile)
    return at + 1 if is_names else at


def _names_all(cells: list[str], profile: Profile) -> bool:
    """Whether a row could give a name to every column."""
    return profile.may_be_names(cells) and profile.fit(cells).filled >= profile.filled


def _starts_anew(head: list[Row], start: int, index: int, profile: Profile) -> bool:
    """Whether the row at `index` has names above it, so that the rows from `start` were a preamble."""
    names = next((i for i in range(index - 1, start, -1) if not is_empty(head[i].cells)), start)
    cells = head[names].cells
    filled = [cell.strip() for cell in cells if cell.strip()]
    has_repeats = len(set(filled)) < len(filled)
    if has_repeats or not _names_all(cells, profile) or profile.may_be_data(cells):
        return False
    earlier = [row.cells for row in head[:start] if not is_empty(row.cells)]
    if cells in earlier:
        # The same names again, as at the top of each page, do not start a new table.
        return False
    tags = {row.cells[0] for row in head[index:] if profile.is_typical(row.cells)}
    if len(tags) == 1 and len(head) - index >= FEWEST_ROWS > names - start and head[start].cells[0] not in tags:
        # Every row of the table starts with the same word, such as "Data", which those above the names lack.
        return True
    if earlier and _names_all(earlier[-1], profile):
        # Rows under names of their own are a table, unless they read as keys and values set apart.
        set_apart = any(is_empty(row.cells) for row in head[start:names])
        return set_apart and not profile.starts_with_values and profile.filled <= KEY_AND_VALUE
    return not profile.starts_with_values or not profile.is_typical(head[names - 1].cells)


def _without_faulty_rows(above: list[Row], data: list[Row], profile: Profile) -> list[Row]:
    """The rows above the table, less the rows of data with gaps or faults that may open it."""
    end = len(above)
    for index in reversed(range(end)):
        cells = above[index].cells
        if is_empty(cells):
            continue
        is_names = profile.is_typical(cells) or are_labels(cells, data, profile)
        if is_names or not profile.may_be_data(cells):
            break
        end = index
    # Dashes right under the names say that the columns have no units.
    if 0 < end < len(above) and profile.width > 1 and _are_dashes(above[end].cells):
        end += _names_all(above[end - 1].cells, profile)
    # With no names above it, a row that is as much words as numbers is the names.
    named = any(_names_all(row.cells, profile) for row in above[max(end - _ROWS_UP_TO_NAMES, 0) : end])
    if end < len(above) and not named and profile.may_be_names(above[end].cells):
        cells = above[end].cells
        is_dated = profile.looks.get(0) == "date" and look_of(cells[0]) == "date"
        is_record = profile.is_record(cells) and profile.has_only_odd_values(cells)
        if not (is_dated or is_record):
            end += 1
    return above[:end]


def _are_dashes(cells: list[str]) -> bool:
    return {cell.strip() for cell in cells} - {""} == {"-"}


def _with_faulty_rows(
    first: int, above: list[Row], header: Header | None, profile: Profile, *, take_names: bool
) -> int:
    """Move the start up over rows of data that have gaps or faults."""
    if take_names:
        named = [row for row in above if not is_empty(row.cells)][-1:]
        if named and len(named[0].cells) == profile.width:
            first = named[0].line
    if header and header.is_listed:
        return first
    floor = header.last_row.line if header else 0
    rows = [row for row in above if floor < row.line < first and not is_empty(row.cells)]
    taken = []
    for row in reversed(rows):
        if not ((header and profile.is_record(row.cells)) or profile.may_be_data(row.cells)):
            break
        taken.append(row)
    if header is None and len(taken) == 1 and len(taken[0].cells) < profile.width:
        # One short line over a table without names gives its size or the like.
        return first
    return taken[-1].line if taken else first


def _below_details(first: int, head: list[Row], stop: int, *, has_names: bool) -> int:
    """Move the start below a row of numbers that describe the table, such as its size or the station's number."""
    rows = [row for row in head if row.line >= first and not is_empty(row.cells)]
    if len(rows) <= FEWEST_ROWS:
        return first
    cells = [cell.strip() for cell in rows[0].cells if cell.strip()]
    count = stop - rows[1].line + 1
    # A table that counts down, or that starts with its largest values, goes on with no gap.
    is_set_apart = rows[1].line > rows[0].end + 1
    are_counts = is_set_apart and set(cells) == {str(count)}
    return rows[1].line if are_counts or (not has_names and _is_out_of_line(rows)) else first


@np.errstate(all="ignore")
def _is_out_of_line(rows: list[Row]) -> bool:
    """Whether the first row is far from the next, both in a first column that steps evenly and in another."""
    leaps: list[bool] = []
    for cells in zip(*(row.cells for row in rows), strict=False):
        first_step, *steps = np.abs(np.diff(plain_numbers(list(cells))))
        longest = np.max(steps)
        if not leaps and not longest <= _UNEVEN_STEP * np.median(steps):
            return False
        leaps.append(first_step > _LEAP * longest and (longest > 0 or not leaps))
    return leaps[0] and any(leaps[1:])


def _note_above(above: list[Row], header: Header | None, grid: Grid, notes: Notes) -> None:
    options = notes.options
    rows = [row for row in above if not is_empty(row.cells)]
    before = [row for row in rows if header is None or header.is_listed or row.line < header.names.line]
    if before:
        where = line_range(before[0].line, before[-1].end)
        notes.add(f"Skipped {where} above the table, starting {quoted(grid.text(before[0].line))}.")
    if header is None:
        if options.header_line is None:
            line = before[-1].end + 1 if before else 1
            line = next(row.line for row in grid.rows(line, grid.n_lines) if not is_empty(row.cells))
            text = "Found no line of names, so the columns are numbered."
            notes.add(text, "First row has names", header_line=line, first_line=None)
        return
    if header.is_listed:
        if not grid.names:
            notes.add(f"Took the names of the columns from line {header.names.line} on.", "No names", header_line=0)
        return
    if options.header_line is None and any(look_of(cell) == "number" for cell in header.names.cells):
        text = f"Took line {header.names.line} for the names of the columns, though it holds numbers."
        notes.add(text, "It is data", header_line=0, first_line=header.names.line)
    for row in rows:
        if row.line > (header.endings or header.names).line:
            is_units = header.units is not None and row.line == header.units.line
            what = f"Took line {row.line} for units" if is_units else f"Skipped line {row.line}"
            text = f"{what}, under the names: {quoted(grid.text(row.line))}."
            notes.add(text, "It is data", header_line=header.names.line, first_line=row.line)


def _note_below(grid: Grid, last: int, stop: int, notes: Notes) -> None:
    below = [row for row in grid.rows(last + 1, stop) if not is_empty(row.cells)]
    if below:
        where = line_range(below[0].line, below[-1].end)
        text = f"Skipped {where} below the table, starting {quoted(grid.text(below[0].line))}."
        notes.add(text, "It is data", last_line=below[-1].end)
