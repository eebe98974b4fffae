"""Makes rows of cells from one sheet of an xlsx, xlsb, xls or ods workbook.

The workbook's bytes go in. A `SheetGrid` comes out, with the names of all the sheets. The steps are these:

1. `sheets.open_sheet` takes the sheet that was asked for, or goes through the visible ones until it finds data.
2. Before a sheet is loaded, `xlsx` looks through its XML for its size and for what it hides, and `ods` for
   how far its repeated cells reach.
3. python-calamine loads the sheet, and `sheets.written` turns each value into text that reads back as that value.
4. Once the table has been found, `SheetGrid.settle_table` fills merged cells and notes hidden rows and columns.

A rule for choosing the sheet goes in `sheets._first_with_data`, and one that needs the table's place in
`settle_table`. Rules about titles, names or values do not belong here, because text files need them too.
"""
