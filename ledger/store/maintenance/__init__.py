"""Opening, migrating, copying and restoring a book."""
