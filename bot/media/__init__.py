"""Voice notes and photos, turned into text for the ordinary reader."""
