"""One folder a subject, holding its actions, its service functions and its scheduled jobs."""
