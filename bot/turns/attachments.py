"""Fetching and decoding a voice note or photo for a turn, and showing its sender what was read."""

import mimetypes
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta

import structlog

from bot.app import App
from bot.media import files
from bot.media.decoder import Decoded, SeveralCodes
from bot.media.refusal import Unreadable
from bot.messages import Media
from config.replies import say, verbatim
from graphs import reading
from graphs.context import TurnContext
from graphs.conversation.effects import Conclusion, Propose, Tell, reply_only
from ledger.proposals import MOST_OPEN, Option, Proposal, Question
from ledger.store.auditing import audit
from ledger.store.identity import people

MOST_CODES = 9  # with Cancel, the longest list that WhatsApp shows
ADVICE_EVERY = timedelta(hours=1)
_LIMITS = {
    "megabytes": files.MAX_BYTES // 2**20,
    "minutes": files.MAX_SECONDS // 60,
    "megapixels": files.MAX_PIXELS // 10**6,
}

log = structlog.get_logger()


def conclude(
    app: App,
    ctx: TurnContext,
    media: Media,
    fetch: Callable[[Media, int], bytes],
    converse: Callable[[TurnContext], Conclusion],
) -> Conclusion:
    """Runs `converse` on the file's words, as if they had been typed, but marked so that money waits for a tap."""
    sender = ctx.sender
    names = [name for _, name in people.borrowers_names(ctx.db, sender.branch)] if sender.is_staff else []
    try:
        decoded = app.decoder.decode(
            _fetched(media, fetch), _claimed_kind(media), ctx.message.text, sender.country, names
        )
    except Unreadable as refusal:
        return _refused(refusal, ctx)
    if isinstance(decoded, SeveralCodes):
        return _which_code(app, ctx, decoded.choices)

    ctx.trail.record("media", text=decoded.text, origin=decoded.origin)
    conclusion = converse(replace(ctx, message=replace(ctx.message, text=decoded.text, origin=decoded.origin)))
    if decoded.is_code or (decoded.origin == "voice" and conclusion.outcome == "confirm"):
        return conclusion  # the card says it already
    shown = (
        say("card.flag_voice", said=decoded.shown)
        if decoded.origin == "voice"
        else say("media.seen", text=decoded.shown)
    )
    return replace(conclusion, effects=(Tell(sender.id, (shown,)), *conclusion.effects))


def _claimed_kind(media: Media) -> str:
    """A voice note or photo may be sent as a document."""
    family = (media.mime_type or mimetypes.guess_type(media.ref)[0] or "").partition("/")[0]
    if media.ref.endswith((".ogg", ".oga")):  # which not every system's table has
        return "voice"
    return {"audio": "voice", "image": "photo"}.get(family, media.kind)


def _fetched(media: Media, fetch: Callable[[Media, int], bytes]) -> bytes:
    """The sender's claims can spare a download. The file itself is checked again."""
    if media.kind == "other":
        raise Unreadable("unsupported")
    if (media.size or 0) > files.MAX_BYTES:
        raise Unreadable("too_big")
    if (media.duration_s or 0) > files.MAX_SECONDS:
        raise Unreadable("too_long")
    return fetch(media, files.MAX_BYTES)


def _refused(refusal: Unreadable, ctx: TurnContext) -> Conclusion:
    ctx.trail.record("media", refused=refusal.reason)
    conclusion = reply_only(ctx, "refused", say(f"media.{refusal.reason}", **_LIMITS))
    if refusal.advice is None or _advised_lately(refusal, ctx):
        return conclusion
    log.warning("media cannot be read", advice=refusal.advice)
    ctx.trail.record("media_advice", about=refusal.reason)
    advice = (say("media.for_admin", name=ctx.sender.name, advice=refusal.advice),)
    told = [Tell(admin.id, advice) for admin in people.admins(ctx.db)]
    return replace(conclusion, effects=(*conclusion.effects, *told))


def _advised_lately(refusal: Unreadable, ctx: TurnContext) -> bool:
    rows = map(audit.public, audit.last(ctx.db, 2, *audit.matching(event="media_advice")))
    since = (ctx.now - ADVICE_EVERY).isoformat()
    return any(row["detail"]["about"] == refusal.reason and row["at"] > since for row in rows)


def _which_code(app: App, ctx: TurnContext, codes: tuple[Decoded, ...]) -> Conclusion:
    if len(ctx.open_items) >= MOST_OPEN:
        return reply_only(ctx, "refused", say("refuse.too_many_open", most=MOST_OPEN))
    scene = app.scene(ctx.sender, ctx.today)
    options = []
    for code in codes:
        drafts = app.rules(reading.preparse(code.text, scene)).drafts
        options.append(Option(label=verbatim(code.shown), drafts=tuple(draft.flagged("photo") for draft in drafts)))
    if len(codes) > MOST_CODES or not all(len(option.drafts) == 1 for option in options):
        return reply_only(ctx, "refused", say("media.one_code_please"))

    undecided = options[0].drafts[0].settled(target=None, link=None, amount=None, quote="")
    question = Proposal(
        kind="question",
        owner=ctx.sender.id,
        decider=ctx.sender.id,
        branch=ctx.sender.branch,
        thread=ctx.thread,
        shown_at=ctx.now,
        expires_at=ctx.now + app.actions[undecided.type].card_lifetime,
        text=(say("media.which_code", count=len(codes)), *(option.label for option in options)),
        drafts=(undecided,),
        options=(*options, Option(label=say("card.cancel"))),
        question=Question(index=0, field="target"),
    )
    return Conclusion("ask", (Propose(question),), (undecided,), missing=("target",))
