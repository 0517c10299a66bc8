"""Settings, reply catalogues, word lists and demo data."""
