"""The journal, cash, closed periods and the figures of reports."""
