"""A borrower's request that their own officer should hear."""

from bot.core.unit_of_work import UnitOfWork
from config.replies import say
from ledger.people import Person
from ledger.store.identity import people


def pass_to_officer(uow: UnitOfWork, borrower: Person, phrase: str, words: str) -> None:
    """The supervisors stand in for an officer who has gone."""
    officer = people.at_work_in(uow.conn, borrower.branch, borrower.officer)
    readers = [officer] if officer else people.supervisors(uow.conn, borrower.branch)
    for reader in readers:
        uow.tell(reader, say(phrase, who=borrower, phone=borrower.phone or "-", words=" ".join(words.split())))
    uow.tell(borrower, say("handover.with_your_officer", who=readers[0]) if readers else say("handover.nobody"))
