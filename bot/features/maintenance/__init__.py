"""Backups, expiry, erasure and alarms."""
