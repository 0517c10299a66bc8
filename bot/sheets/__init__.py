"""Tables in CSV and xlsx files, read as people really save them."""

from bot.sheets.habits import Habits
from bot.sheets.headings import Column
from bot.sheets.table import Row, Table, read_table

__all__ = ["Column", "Habits", "Row", "Table", "read_table"]
