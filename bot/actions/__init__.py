"""What the bot can be asked to do. An action checks a draft, words its card, and performs it."""
