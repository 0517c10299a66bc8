"""The short codes that stand for buttons in an SMS. A code works only from the number that it was sent to."""

import secrets
from datetime import datetime, timedelta

from sqlalchemy import Connection, delete, func, insert, select

from ledger.store.schema.channels import reply_codes, wrong_codes
from ledger.store.schema.conversation import proposals

FEWEST_DIGITS = 4
CODES_A_LIVE_ONE = 900  # so a guess is right at most once in this many
MOST_WRONG = 5
WRONG_COUNTS_FOR = timedelta(days=1)

_row = reply_codes.c


def issue(conn: Connection, address: str, token: str, yes: str, no: str | None, now: datetime) -> str:
    """The same button always gets the same code, and no code is used again while it is remembered."""
    theirs = select(_row.code, _row.yes, proposals.c.state).outerjoin(proposals, proposals.c.token == _row.token)
    issued = conn.execute(theirs.where(_row.address == address)).all()
    if earlier := [row.code for row in issued if row.yes == yes]:
        return str(earlier[0])
    live = sum(row.state == "open" for row in issued) + 1
    code = _fresh({row.code for row in issued}, live)
    conn.execute(insert(reply_codes).values(address=address, code=code, token=token, yes=yes, no=no, at=now))
    return code


def button_for(conn: Connection, address: str, code: str, agrees: bool, now: datetime) -> str | None:
    """After too many wrong codes even the right one is refused, or the limit would not stop a guesser."""
    lately = (wrong_codes.c.address == address, wrong_codes.c.at > now - WRONG_COUNTS_FOR)
    if conn.execute(select(func.count()).where(*lately)).scalar_one() >= MOST_WRONG:
        return None
    found = conn.execute(select(_row.yes, _row.no).where(_row.address == address, _row.code == code)).first()
    if found is None:
        conn.execute(insert(wrong_codes).values(address=address, at=now))
        return None
    button: str | None = found.yes if agrees else found.no
    return button


def forget(conn: Connection, before: datetime) -> None:
    for table in (reply_codes, wrong_codes):
        conn.execute(delete(table).where(table.c.at < before))


def _fresh(taken: set[str], live: int) -> str:
    """Codes grow longer as more are live, since a forger can open cards in order to guess at them."""
    lowest = 10 ** (FEWEST_DIGITS - 1)
    while 9 * lowest < max(live * CODES_A_LIVE_ONE, 2 * len(taken)):
        lowest *= 10
    while (code := str(lowest + secrets.randbelow(9 * lowest))) in taken:
        pass
    return code
