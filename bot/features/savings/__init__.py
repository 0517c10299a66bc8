"""Savings and fees that borrowers hand over beside the loan."""
