"""The HTTP side: webhooks, the API and the console."""
