"""Invites in bulk: as links in a table, and as slips with QR codes to print."""
