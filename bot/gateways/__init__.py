"""Where money goes out and comes in."""
