"""Reminders, promises to pay, and opting out."""
