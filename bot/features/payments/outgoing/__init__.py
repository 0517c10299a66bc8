"""Payments to third parties, and loan payouts."""
