"""Answers from the lender's policy documents."""
