"""The tables, one module for each part of the book. Every change needs a migration."""

from importlib import import_module
from pkgutil import iter_modules

from sqlalchemy import MetaData

from ledger.store.schema.columns import metadata


def all_tables() -> MetaData:
    for module in iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    return metadata
