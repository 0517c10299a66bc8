"""Rules that hold for every loan, whatever its product. They are described in docs/loans.md."""

from config.settings.section import Section


class LoanSettings(Section):
    approve_write_offs: bool = True
