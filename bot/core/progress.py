"""How a long job tells whoever started it how far it has come."""

from collections.abc import Callable

# Starts a stage with a name and a number of steps, and gives the function that counts one step.
Progress = Callable[[str, int | None], Callable[[], None]]


def silently(stage: str, steps: int | None) -> Callable[[], None]:
    return lambda: None
