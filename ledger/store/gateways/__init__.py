"""Payments, payment prompts and confirmations."""
