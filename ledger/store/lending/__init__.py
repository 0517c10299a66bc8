"""Loans and what borrowers hand over, claim and promise."""
