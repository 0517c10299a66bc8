"""Borrowers' claims to have paid, from filing to acceptance or rejection."""
