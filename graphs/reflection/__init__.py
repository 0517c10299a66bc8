"""Make any agent review and improve its own answer. Nothing here knows of lending."""

from graphs.reflection.agent import ReflectionAgent, Result
from graphs.reflection.loop import Reflection

__all__ = ["Reflection", "ReflectionAgent", "Result"]
