"""The audit log: writing, querying, erasing and verifying it."""
