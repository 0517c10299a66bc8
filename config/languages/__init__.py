"""One folder for each language, named by its code, with its words, commands and replies."""

from pathlib import Path

FOLDER = Path(__file__).parent
LANGUAGES = tuple(sorted(path.parent.name for path in FOLDER.glob("*/words.toml")))
