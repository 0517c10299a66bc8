"""What an action is, and the catalogue of them."""
