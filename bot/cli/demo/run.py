"""Setting up the throwaway book, and opening it in the terminal, on Telegram or in the console."""

import logging
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.resources import as_file, files
from pathlib import Path

from bot.app import App
from bot.cli.demo import book
from bot.cli.demo.chat import DemoChat
from bot.cli.screen import show
from bot.core.logs import set_up_logs
from bot.features.staff import staffing
from bot.features.staff.access import sign_in_link
from bot.features.staff.invites.links import Chats
from config.errors import UserError
from config.settings import Settings, load_settings
from ledger.store.maintenance.opening import create_book

INVITED = ("amina", "wekesa", "8832", "ravi", "3236", "admin")


def run_demo(*, telegram: bool, web: bool, port: int) -> None:
    is_a_tour = not (telegram or web or sys.stdin.isatty())
    with _demo_app(telegram=telegram, is_a_tour=is_a_tour) as app:
        if telegram or web:
            _serve(app, port, telegram=telegram, web=web)
        elif is_a_tour:
            DemoChat(app).play_tour()
        else:
            DemoChat(app).run()


def _serve(app: App, port: int, *, telegram: bool, web: bool) -> None:
    from bot.cli.serve import serve

    if web:
        DemoChat(app, quiet=True).play_tour()  # so that the audit log has something to show
    invites = _invite_links(app) if telegram else []

    def tell_the_way_in(origin: str) -> None:
        for line in invites:
            show(line)
        if web:
            with app.unit_of_work("cli") as uow:
                show(f"The console, signed in as admin: {sign_in_link(uow, app.person('admin'), origin)}")
        show("Ctrl-C ends the demo, and throws its book away.")

    serve(app, "127.0.0.1", port, tell_the_way_in)


def _invite_links(app: App) -> list[str]:
    chats, cast = Chats.of(app.settings, may_ask_telegram=True), [app.person(who) for who in INVITED]
    with app.unit_of_work("cli") as uow:
        links = [(person, chats.links(staffing.invite(uow, person))["Telegram"]) for person in cast]
    heading = "Open a link on your phone to become that person. Opening another switches."
    return [heading, *(f"  {person.role:<11}{person!s:<22}{link}" for person, link in links)]


@contextmanager
def _demo_app(*, telegram: bool, is_a_tour: bool) -> Iterator[App]:
    own = load_settings()
    if telegram and own.telegram.token is None:
        raise UserError("Get a token from @BotFather in Telegram, and set HESABU_TELEGRAM__TOKEN to it.")
    with tempfile.TemporaryDirectory(prefix="hesabu-demo-") as folder:
        settings = _demo_settings(own, Path(folder), telegram=telegram)
        if is_a_tour:  # keywords answer its one policy question, with no model to load or download
            settings = settings.model_copy(update={"policy": settings.policy.model_copy(update={"embeddings": False})})
        set_up_logs(settings, logging.WARNING)
        with as_file(files("config") / "demo" / "policies") as policies:
            shutil.copytree(policies, settings.home / "policies")
        with closing(create_book(settings)) as db:
            app = App(settings, db)
            with db.transaction() as conn:
                book.fill(conn, app.clock())
            yield app


def _demo_settings(own: Settings, home: Path, *, telegram: bool) -> Settings:
    """Only the reader's models and bot are borrowed: never their database, gateways or other channels."""
    defaults = Settings.model_construct()
    sections = {name: type(getattr(defaults, name))(**values) for name, values in book.DEMO_SETTINGS.items()}
    borrowed = {name: getattr(own, name) for name in ("model", "media", "policy", *(["telegram"] if telegram else []))}
    return defaults.model_copy(update={"home": home} | sections | borrowed)
