"""A borrower's request that their own officer should hear."""

from bot.core.unit_of_work import UnitOfWork
from bot.features.support import handovers
from config.replies import say
from ledger.people import Person
from ledger.store.identity import people


def pass_to_officer(uow: UnitOfWork, borrower: Person, phrase: str, words: str) -> None:
    """The supervisors stand in for an officer who has gone, or whom the borrower has a complaint or dispute about."""
    officer = people.at_work_in(uow.conn, borrower.branch, borrower.officer)
    accused = [who for one in handovers.open_of(uow.conn, borrower) for who in one.kept_from]
    readers = (
        [officer]
        if officer and officer.id not in accused
        else people.supervisors(uow.conn, borrower.branch, but=accused)
    )
    for reader in readers:
        uow.tell(reader, say(phrase, who=borrower, phone=borrower.phone or "-", words=handovers.on_one_line(words)))
    uow.tell(borrower, say("handover.with_your_officer", who=readers[0]) if readers else say("handover.nobody"))
