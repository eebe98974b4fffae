"""Tables, records and entrants as they stand in a project file. Arrays go by the names that the file gives them."""

from collections.abc import Callable
from dataclasses import replace
from math import inf
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from descentlab.data.added_columns import added_columns, original
from descentlab.data.column_formula import ColumnFormula
from descentlab.data.formula import Formula
from descentlab.data.patterns import Pattern
from descentlab.data.spread_table import LongLayout, SpreadTable
from descentlab.network.architecture import Architecture
from descentlab.optimise.driver import Record
from descentlab.optimise.history import COLUMNS, History, Snapshot, Trail
from descentlab.optimise.stopping import Cause, Ending
from descentlab.problems.landscapes import Landscape
from descentlab.project.files.unregistered import optimiser_from
from descentlab.project.setup import BUILT_IN, FileStamp, Source, built_in
from descentlab.reading.options import Assumption, Reading, ReadOptions
from descentlab.reading.table import Column, Table
from descentlab.reading.values.digits import digits_from
from descentlab.training.race import Entrant

Store = Callable[[NDArray[Any]], str]
Fetch = Callable[[str], NDArray[Any]]
_DTYPE_KINDS = {"number": "f", "time": "M", "category": "O", "text": "O"}


def source(source: Source, store: Store) -> dict[str, Any]:
    if source.function:
        return {"function": source.function.landscape.to_dict()}
    table = source.table
    reading = source.reading
    return {
        "name": table.name,
        "notes": table.notes,
        "empty": table.empty,
        "lines": None if table.lines is None else store(table.lines),
        "has_only_rows": table.has_only_rows,
        "columns": [_column(column, store) for column in table.columns],
        "spread": table.layout._asdict() | {"labels": table.labels} if isinstance(table, SpreadTable) else None,
        "built_in": source.built_in,
        "formula": source.formula and source.formula.to_dict(),
        "pattern": source.pattern and source.pattern.to_dict(),
        "path": source.path,
        "stamp": source.stamp,
        "pasted": source.pasted.decode(),
        "asked": source.asked and source.asked.to_dict(),
        "reading": reading
        and {
            "sheets": reading.sheets,
            "members": reading.members,
            "sample": reading.sample.hex(),
            "used": reading.used.to_dict(),
            "assumptions": [[a.text, a.undo and a.undo.to_dict(), a.undo_label] for a in reading.assumptions],
        },
    }


def source_from(stored: Any, fetch: Fetch) -> Source:
    if "function" in stored:
        return Source.of_function(Landscape.from_dict(stored["function"]))
    columns = tuple(_column_from(column, fetch) for column in stored["columns"])
    if len({column.values.shape for column in columns}) != 1 or columns[0].values.ndim != 1:
        raise ValueError("a table's columns differ in length")
    if len({column.name for column in columns}) < len(columns) or not len(columns[0].values):
        raise ValueError("a table has no rows, or two columns of one name")
    notes = tuple(map(str, stored["notes"]))
    empty = tuple(map(str, stored["empty"]))
    lines = fetch(stored["lines"]) if stored["lines"] else None
    if lines is not None and (lines.dtype.kind, lines.shape) != ("i", columns[0].values.shape):
        raise ValueError("a table's lines do not match its rows")
    table = Table(columns, str(stored["name"]), notes, empty, bool(stored["built_in"] or stored["formula"]), lines)
    table = replace(table, has_only_rows=bool(stored.get("has_only_rows")))
    _check_formulas(table)
    # A project from before long tables were spread has no such entry.
    if stored.get("spread"):
        table = _as_spread(table, stored["spread"])
    if stored["built_in"] in BUILT_IN:
        ours = built_in(stored["built_in"]).source
        if stored.get("pattern") and (pattern := Pattern.from_dict(stored["pattern"])) != ours.pattern:
            ours = Source(pattern.table(), built_in=pattern.shape, pattern=pattern)
        if [c.values.tolist() for c in ours.table.columns] == [c.values.tolist() for c in original(table).columns]:
            return replace(ours, table=table) if added_columns(table) else ours
    # A project from before stamps were kept has none, and its file is then never said to have changed.
    stamp = FileStamp(*map(int, stored["stamp"])) if stored.get("stamp") else None
    found = Source(table, path=str(stored["path"]), pasted=stored["pasted"].encode(), stamp=stamp)
    if stored["formula"]:
        return replace(found, formula=Formula.from_dict(stored["formula"]))
    if not (reading := stored["reading"]):
        return found
    assumptions = tuple(
        Assumption(str(text), ReadOptions.from_dict(undo) if undo else None, str(label))
        for text, undo, label in reading["assumptions"]
    )
    made = Reading(table, tuple(map(str, reading["sheets"])), ReadOptions.from_dict(reading["used"]), assumptions)
    # A project of format 1 has neither of these.
    made = replace(made, members=tuple(map(str, reading.get("members", ()))))
    made = replace(made, sample=bytes.fromhex(reading.get("sample", "")))
    return replace(found, reading=made, asked=ReadOptions.from_dict(stored["asked"]))


def _as_spread(table: Table, stored: Any) -> SpreadTable:
    layout = LongLayout(*(tuple(map(str, stored[role])) for role in LongLayout._fields))
    labels = tuple(map(str, stored["labels"]))
    if not (labels and all(layout)):
        raise ValueError("a spread table does not say what it was made from")
    return SpreadTable(table.columns, table.name, table.notes, layout=layout, labels=labels)


def _check_formulas(table: Table) -> None:
    own = [column.name for column in original(table).columns]
    for position, column in enumerate(table.columns):
        if column.formula and (position < len(own) or not set(ColumnFormula.of(column.formula).sources) <= set(own)):
            raise ValueError("an added column is not made from the columns before it")


def _column(column: Column, store: Store) -> dict[str, Any]:
    about = {"name": column.name, "kind": column.kind, "unit": column.unit, "codes": column.codes}
    about["formula"] = column.formula
    about["digits"] = column.digits
    if column.values.dtype != object:
        return about | {"values": store(column.values)}
    codes = {label: code for code, label in enumerate(dict.fromkeys(column.values))}
    return about | {"labels": list(codes), "values": store(np.fromiter(map(codes.get, column.values), np.int32))}


def _column_from(stored: Any, fetch: Fetch) -> Column:
    values = fetch(stored["values"])
    if "labels" in stored:
        values = np.array([*map(str, stored["labels"])], dtype=object)[values]
    if values.dtype.kind != _DTYPE_KINDS[stored["kind"]]:
        raise ValueError("a column does not hold what it says")
    codes = tuple(map(float, stored["codes"]))
    digits = digits_from(stored.get("digits", ""))
    return Column(
        str(stored["name"]), stored["kind"], values, str(stored["unit"]), codes, str(stored["formula"]), digits=digits
    )


def record(record: Record, store: Store) -> dict[str, Any]:
    epochs, weights = record.trail.snapshots()
    return {
        "columns": COLUMNS,
        "history": store(record.history.records),
        "epochs": store(epochs),
        "weights": store(weights),
        "ending": record.ending,
        "kept": record.kept and [record.kept.epoch, store(record.kept.weights)],
        "best": record.best and [record.best.epoch, store(record.best.weights), record.best_score],
        "fresh_starts": record.fresh_starts,
    }


def record_from(stored: Any, fetch: Fetch) -> Record:
    history = History(fetch(stored["history"])[:, [stored["columns"].index(name) for name in COLUMNS]])
    trail = Trail.restored(fetch(stored["epochs"]), fetch(stored["weights"]))
    kept = _snapshot(stored["kept"], fetch)
    best = _snapshot(stored["best"], fetch)
    if not 0 <= (kept or trail.latest).epoch <= trail.latest.epoch == max(history.length - 1, 0):
        raise ValueError("a run's history does not match its epochs")
    score = float(stored["best"][2]) if best else inf
    cause, sentence = stored["ending"]
    if cause not in get_args(Cause):
        raise ValueError(f"a run cannot end with {cause!r}")
    if any(weights.shape != trail.latest.weights.shape for _, weights in filter(None, (kept, best))):
        raise ValueError("a run's weights differ in length")
    return Record(trail, history, Ending(cause, str(sentence)), kept, best, score, [*map(int, stored["fresh_starts"])])


def _snapshot(stored: Any, fetch: Fetch) -> Snapshot | None:
    if not stored:
        return None
    epoch, weights, *_ = stored
    return Snapshot(int(epoch), fetch(weights))


def entrant(entrant: Entrant) -> dict[str, Any]:
    label, optimiser, architecture = entrant
    return {"label": label, "optimiser": optimiser.to_dict(), "architecture": architecture and architecture.to_dict()}


def entrant_from(stored: Any) -> Entrant:
    architecture = Architecture.from_dict(stored["architecture"]) if stored["architecture"] else None
    return Entrant(str(stored["label"]), optimiser_from(stored["optimiser"]), architecture)
