"""Keeping released keyword arguments working after a rename."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])


def formerly(**new_names: str) -> Callable[[F], F]:
    """`@formerly(desk="ctx")` lets callers go on writing `desk=`."""

    def decorate(function: F) -> F:
        @wraps(function)
        def renamed(*args: Any, **kwargs: Any) -> Any:
            return function(*args, **{new_names.get(name, name): value for name, value in kwargs.items()})

        return cast(F, renamed)

    return decorate
