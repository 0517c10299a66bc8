"""What every part of the application shares: its context, the unit of work, logs and the inbox."""
