"""The inbox, the outbox and deliveries."""
