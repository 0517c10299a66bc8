"""The cash that officers hold and hand in."""
