"""Answers from the lender's own policy documents, with their source."""
