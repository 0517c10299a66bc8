"""Buttons become "reply YES 4821", and such a reply becomes a tap."""

import unicodedata
from collections.abc import Mapping
from datetime import datetime

from sqlalchemy import Connection

from bot.messages import OutgoingMessage
from config.commands import heard_all
from config.replies import Phrase, say
from graphs.catalogue.action import ActionRules
from ledger.proposals import Option, Proposal, token_of
from ledger.store import proposals
from ledger.store.messaging import reply_codes

NO_SUCH_BUTTON = "wrong code"
CODE_DIGITS = range(reply_codes.FEWEST_DIGITS, 9)


def instructions(
    conn: Connection, address: str, outgoing: OutgoingMessage, now: datetime, actions: Mapping[str, ActionRules]
) -> list[Phrase]:
    """What to say in place of a message's buttons. One that SMS may not press gets no code."""
    proposal = proposals.find(conn, token_of(outgoing.buttons[0].data))
    if proposal is None or proposal.state != "open":
        return []
    if proposal.kind == "offer" and proposal.topic:  # the thread takes a bare number for the buttons just shown
        lines = (say("common.numbered", number=at, label=one.label) for at, one in enumerate(outgoing.buttons, 1))
        return [*lines, say("common.send_its_number")]
    options = {button: proposal.option_of(button.data) for button in outgoing.buttons}
    agreeing = [button for button, option in options.items() if option and _may_choose(proposal, option, actions)]
    declining = next((button.data for button, option in options.items() if option and not option.drafts), None)
    if not agreeing:
        return [] if proposal.kind == "offer" else [say("channel.needs_a_chat_app")]
    codes = {
        button: reply_codes.issue(conn, address, proposal.token, button.data, declining, now) for button in agreeing
    }
    if proposal.kind == "card":
        return [say("channel.yes_or_no", code=codes[agreeing[0]])]
    return [say("channel.choice", code=code, label=button.label) for button, code in codes.items()]


def as_tap(conn: Connection, address: str, text: str, now: datetime) -> str | None:
    """`None` for a message that gives no code."""
    for answer in ("yes", "no"):
        for slots in heard_all(f"channel.{answer}", text):
            if (typed := slots["code"]).isdecimal() and len(typed) in CODE_DIGITS:
                code = "".join(str(unicodedata.decimal(digit)) for digit in typed)
                return reply_codes.button_for(conn, address, code, answer == "yes", now) or NO_SUCH_BUTTON
    return None


def _may_choose(proposal: Proposal, option: Option, actions: Mapping[str, ActionRules]) -> bool:
    is_own = proposal.kind not in ("approval", "request")
    return is_own and bool(option.drafts) and all(actions[draft.type].safe_if_forged for draft in option.drafts)
