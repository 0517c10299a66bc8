"""The HTTP API: the same inbox, graph and rules as chat, for other systems."""

from bot.web.api import book, turns

ABOUT = (
    "Send the bot a message, decide its cards, and read the book. "
    "Every call carries a key from `hesabu key add WHO`, and has that person's rights. "
    "Amounts are decimal strings in major units, and dates are ISO."
)
ROUTERS = (turns.router, book.router)
