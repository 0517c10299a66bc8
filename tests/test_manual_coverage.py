"""The manual names every command and setting, its links lead to a heading, and its first steps work."""

import re
from pathlib import Path

import typer
from pydantic import BaseModel

from bot.cli import cli
from config.settings import Settings
from config.settings.products import Product
from tests.transcript import Stage

DOCS = Path(__file__).parents[1] / "docs"


def page(name):
    return (DOCS / name).read_text("utf-8")


def command_names(command, prefix="hesabu"):
    if not hasattr(command, "commands"):
        return [prefix]
    return [name for word, inner in command.commands.items() for name in command_names(inner, f"{prefix} {word}")]


def pages_of_sections():
    """As the table in settings.md has them."""
    rows = re.findall(r"^\| ((?:`\w+`(?:, )?)+) \| (\[.*) \|$", page("settings.md"), re.MULTILINE)
    return {
        section: re.findall(r"\((\w+\.md)", links)
        for sections, links in rows
        for section in re.findall(r"\w+", sections)
    }


def test_every_command_is_listed():
    listed = page("commands.md")
    assert [name for name in command_names(typer.main.get_command(cli)) if f"`{name}" not in listed] == []


def test_every_setting_is_on_its_sections_page():
    sections = {name: type(value) for name, value in Settings.model_construct() if isinstance(value, BaseModel)}
    pages, missing = pages_of_sections(), []
    for section, model in (sections | {"products": Product}).items():
        text = "".join(map(page, pages.get(section, ["settings.md"])))
        missing += [
            f"{section}.{key}" for key in model.model_fields if not re.search(rf"`({section}\.)?{key}[` ]", text)
        ]
    assert missing == []


def test_links_to_a_section_lead_to_a_heading():
    broken = []
    for source in (DOCS.parent / "README.md", *DOCS.glob("*.md")):
        for target, anchor in re.findall(r"\]\(([\w./-]*)#([\w-]+)\)", source.read_text("utf-8")):
            headings = re.findall(r"^#+ (.*)", (source.parent / target if target else source).read_text("utf-8"), re.M)
            if anchor not in (re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings):
                broken.append(f"{source.name}: {target}#{anchor}")
    assert broken == []


def test_the_first_repayments_sheet_loads(admin):
    sheet = re.search(r"```csv\n(.*?)```", page("first-repayment.md"), re.DOTALL)[1]
    assert "Loaded 1 loan, 1 borrower, 1 officer, 1 branch." in admin.run("import", admin.file(*sheet.splitlines()))


def test_the_first_repayments_conversation_plays(lender):
    Stage(lender).play(re.search(r"```text\n(.*?)```", page("first-repayment.md"), re.DOTALL)[1])
