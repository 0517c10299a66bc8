"""Keeping an installation alive: backups, erasure, and word of what keeps failing."""
