"""Scoring the bot on labelled notes."""
