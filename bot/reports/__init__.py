"""The reports that `hesabu report` gives, and closing the period that they cover."""
