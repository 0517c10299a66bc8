"""Booking, reversing and correcting repayments."""
