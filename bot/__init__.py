"""The application: features, the outside world, and the ways in. docs/architecture.md has the layers."""
