"""Tables in CSV files and workbooks, read as people really save them."""

from bot.spreadsheets.conventions import Conventions
from bot.spreadsheets.headings import Column
from bot.spreadsheets.table import Row, Table, read_table

__all__ = ["Column", "Conventions", "Row", "Table", "read_table"]
