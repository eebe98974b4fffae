"""Finds where the table ends, above its totals, credits and remarks."""

import re

from descentlab.reading.grid import Grid, Row, plain_numbers
from descentlab.reading.structure.profile import Profile, mentions_summary, summary_label
from descentlab.reading.values.cells import look_of

# Footers are gone through this many lines at a time.
_LINES_AT_ONCE = 300
_CREDIT = re.compile(
    r"\s*((data )?sources?|notes?|quelle) ?:"
    r"|\s*(©|copyright |last updated[ :]|(generated|exported|downloaded)( ?:| (on|at|by|from|with|in)\b| \d))",
    re.IGNORECASE,
)


def last_data_line(grid: Grid, profile: Profile, first: int, stop: int, sample: list[Row]) -> int:
    """The last line above the footers and totals."""
    start = stop + 1
    while start > first:
        stop = start - 1
        start = max(first, start - _LINES_AT_ONCE)
        rows = list(grid.rows(start, stop))
        for index in reversed(range(len(rows))):
            row = rows[index]
            if not profile.may_be_data(row.cells):
                continue
            if not _is_summary(row, sample, profile) and not _is_afterthought(rows[: index + 1], profile):
                return row.end
    return first


def _is_summary(row: Row, sample: list[Row], profile: Profile) -> bool:
    """Whether a row is labelled as a total or the like, and that label is not just one of its column's words."""
    label = summary_label(row.cells)
    if not label:
        return False
    if profile.starts_with_values:
        return True
    is_category = sum(summary_label(other.cells) == label for other in sample) > 1
    return not (is_category or _is_a_name(row, sample, profile))


def _is_a_name(row: Row, sample: list[Row], profile: Profile) -> bool:
    """Whether Max, Min or SD is a person or a place, because the row does not summarise those above it."""
    label = summary_label(row.cells).lower()
    if label not in ("max", "min", "sd"):
        return False
    others = [other.cells for other in sample if other.line != row.line and profile.is_typical(other.cells)]
    if any(map(summary_label, others)):
        return False
    if label == "sd" or not profile.looks:
        # A standard deviation comes with a mean, and words have no maximum.
        return True
    for index in profile.looks:
        own, *rest = plain_numbers(["".join(cells[index : index + 1]) for cells in (row.cells, *others)])
        is_outdone = any(value > own if label == "max" else value < own for value in rest)
        if is_outdone:
            return True
    return False


def with_adjoining_records(grid: Grid, profile: Profile, last: int, stop: int) -> int:
    """Move the end down over records that have words where values belong."""
    for row in grid.rows(last + 1, stop):
        if not profile.is_record(row.cells):
            break
        label = next(cell.strip() for cell in row.cells if cell.strip())
        is_credit_or_key = _CREDIT.match(label) is not None or label.endswith(":")
        if is_credit_or_key or mentions_summary(label) or summary_label(row.cells):
            break
        # Between spaces, a sentence may have the table's width by chance.
        fit = profile.fit(row.cells)
        if grid.separator == "spaces" and fit.strays > fit.values:
            break
        last = row.end
    return last


def _is_afterthought(rows: list[Row], profile: Profile) -> bool:
    """Whether the last row, which could be data, is rather a remark that is set apart from the table."""
    cells = rows[-1].cells
    if _CREDIT.match(cells[0]):
        return True
    if profile.is_typical(cells):
        return False
    if profile.looks.get(0) == look_of(cells[0]) and not profile.fit(cells).strays:
        return False
    for row in reversed(rows[:-1]):
        if profile.is_typical(row.cells):
            break
        if not profile.may_be_data(row.cells):
            return True
    return cells[0].rstrip().endswith(":")
