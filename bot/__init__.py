"""The outside world: command line, channels, gateways, media, web, and the worker that runs turns."""
