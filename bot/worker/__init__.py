"""What `hesabu serve` keeps running: turns, the outbox, and scheduled jobs."""
