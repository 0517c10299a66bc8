"""A loan's life: lending, its status and documents, early repayment, changes to it, death and write-off."""
