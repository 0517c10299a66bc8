"""Fineract's offices, staff, clients and groups, as the book's branches and people.

Nobody gets access or a right from a pull: staff come as officers, and still need an invite.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, count

from bot.core.unit_of_work import UnitOfWork
from bot.features.importing.register import folded_name
from bot.gateways.fineract.client import FineractError
from bot.gateways.fineract.records import ACTIVE, Client, Group, ListedLoan, Office, Staff
from config.countries import COUNTRIES
from graphs.reading.entities.payees import mobile_number
from ledger.people import Person
from ledger.store import locks
from ledger.store.fineract import copies, names
from ledger.store.fineract.names import Key, Name
from ledger.store.identity import accounts, credentials, people
from ledger.store.lending import loans

_TYPABLE_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9/-]{0,19}")
_COUNTRY_OF = {country.currency: country.code for country in COUNTRIES.values()}


@dataclass
class Directory:
    offices: Sequence[Office]
    staff: Sequence[Staff]
    clients: Sequence[Client]
    groups: Sequence[Group]
    loans: Sequence[ListedLoan]


@dataclass
class Registered:
    borrowers: dict[Key, str] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)


def holder_of(loan: ListedLoan) -> Key:
    return Key("group", loan.group_id or 0) if loan.client_id is None else Key("client", loan.client_id)


def register(uow: UnitOfWork, directory: Directory) -> Registered:
    locks.hold(uow.conn, "fineract directory")
    return _Register(uow, directory).run()


class _Register:
    def __init__(self, uow: UnitOfWork, directory: Directory) -> None:
        self._uow, self._directory, self._result = uow, directory, Registered()
        self._stored = names.every(uow.conn)
        self._names = dict(self._stored)
        self._linked = {name.name for key, name in self._stored.items() if key.kind != "office"}
        self._countries = people.countries_of_branches(uow.conn)
        self._people = {person.id.casefold(): person for person in people.where(uow.conn)}
        self._holders = {Key("client", one.id): one for one in directory.clients}
        self._holders |= {Key("group", one.id): one for one in directory.groups}
        self._loans = defaultdict[Key, list[ListedLoan]](list)
        for loan in directory.loans:
            self._loans[holder_of(loan)].append(loan)

    def run(self) -> Registered:
        conn = self._uow.conn
        self._add_branches()
        people.add(conn, [new for staff in self._directory.staff for new in self._officer(staff)])
        groups = {
            Key("client", member.id): group for group in self._directory.groups for member in group.client_members
        }
        wanted = {
            key: holder
            for key, holder in self._holders.items()
            if key in self._loans or key in self._names or (key.kind == "client" and holder.active)
        }
        people.add(conn, [new for key, one in wanted.items() for new in self._borrower(key, one, groups.get(key))])
        names.save(conn, {key: name for key, name in self._names.items() if name != self._stored.get(key)})
        return self._result

    def _add_branches(self) -> None:
        """Fineract's offices have no country, so the currency of an office's loans settles it."""
        lent = defaultdict[int | None, Counter[str]](Counter)
        for key, holder in self._holders.items():
            currencies = (loan.currency for loan in self._loans.get(key, ()))
            lent[holder.office_id].update(_COUNTRY_OF[one] for one in currencies if one in _COUNTRY_OF)
        anywhere = sum(lent.values(), Counter[str]()) or Counter(self._countries.values())
        branches = {folded_name(name): name for name in self._countries}
        for office in self._directory.offices:
            key, name = Key("office", office.id), office.name or f"Office {office.id}"
            if key in self._names:
                continue
            if not anywhere:
                raise FineractError(f"it has no loan in {' or '.join(_COUNTRY_OF)}, so its offices have no country")
            if folded_name(name) not in branches:
                branches[folded_name(name)] = name
                self._countries[name] = (lent[office.id] or anywhere).most_common(1)[0][0]
                people.add_branch(self._uow.conn, name, self._countries[name])
            self._names[key] = Name(branches[folded_name(name)])

    def _officer(self, staff: Staff) -> Iterator[Person]:
        """Yields them if they are new."""
        key, branch = Key("staff", staff.id), self._name_of("office", staff.office_id)
        name = staff.full_name or staff.display_name or f"Staff {staff.id}"
        if known := self._person(key):
            if known.is_active and not staff.is_active:
                self._result.remarks.append(f'{known} has left, by Fineract. Run: hesabu staff remove "{known.id}"')
            elif known.is_active and branch and not known.works_in(branch):
                self._result.remarks.append(f"{known} is in {branch} in Fineract, and in {known.branch} here.")
        elif branch and staff.is_active:
            written = (self._people.get(one.casefold()) for one in (name, staff.display_name, staff.external_id))
            same = next((one for one in written if one and one.works_in(branch) and one.id not in self._linked), None)
            id = same.id if same else self._free_id(name, f"{name} {staff.id}")
            self._link(key, Name(id))
            if same is None:
                self._people[id.casefold()] = Person(id, id, "officer", branch, self._countries[branch])
                yield self._people[id.casefold()]

    def _borrower(self, key: Key, holder: Client, group: Group | None) -> Iterator[Person]:
        """Yields them if they are new."""
        branch = self._name_of("office", holder.office_id)
        if branch is None:
            return
        country, name = self._countries[branch], holder.display_name or holder.full_name or f"Client {holder.id}"
        phone = mobile_number(re.sub(r"[^\d+]", "", holder.mobile_no), country)
        running = [loan.loan_officer_id for loan in self._loans.get(key, ()) if loan.status in ACTIVE]
        officers = (
            self._name_of("staff", id)
            for id in (*reversed(running), holder.staff_id, group.staff_id if group else None)
        )
        officer, group_name = next(filter(None, officers), None), group.display_name if group else None

        number = self._number_of(key, holder)
        known = self._person(key) or self._same_borrower(number, name)
        id = known.id if known else self._free_id(number, f"F{holder.id}")
        read = Person(id, name, "borrower", branch, country, phone, officer=officer, group_name=group_name)
        if known:
            self._update(known, read, had_phone=self._names.get(key, Name(id, phone)).phone)
        else:
            self._people[id.casefold()] = read
            if id != number:
                self._result.remarks.append(f"The id {number} is somebody else's, so Fineract's {name} is {id} here.")
            yield read
        self._link(key, Name(id, phone))
        self._result.borrowers[key] = id

    def _update(self, known: Person, read: Person, had_phone: str | None) -> None:
        conn, now = self._uow.conn, self._uow.now
        is_a_new_phone = read.phone and (read.phone != had_phone or not known.phone)
        wanted = {
            "name": read.name,
            "group_name": read.group_name,
            "officer": read.officer or known.officer,
            "phone": read.phone if is_a_new_phone else known.phone,
            "branch": read.branch if read.country == known.country else known.branch,
        }
        changes = {name: value for name, value in wanted.items() if value != getattr(known, name)}
        if not changes:
            return
        people.change(conn, known, **changes)
        self._uow.trail.record("fineract_borrower", borrower=known.id, changed=sorted(changes))
        if "phone" in changes and known.phone:  # the old number may be in other hands
            accounts.unlink_all(conn, known.id)
            credentials.revoke_all(conn, known.id)
        for loan in loans.of_borrower(conn, known.id) if "branch" in changes else ():
            copies.transfer(conn, loan, read.branch, known.day_of(now), now)

    def _number_of(self, key: Key, holder: Client) -> str:
        if self._uow.settings.fineract.borrower_id == "external_id" and _TYPABLE_ID.fullmatch(holder.external_id):
            return holder.external_id
        account = holder.account_no.lstrip("0")
        return ("G" if key.kind == "group" else "") + (account if _TYPABLE_ID.fullmatch(account) else str(holder.id))

    def _same_borrower(self, id: str, name: str) -> Person | None:
        known = self._people.get(id.casefold())
        is_free = known and not known.is_staff and known.id not in self._linked
        return known if known and is_free and folded_name(known.name) == folded_name(name) else None

    def _free_id(self, first: str, second: str) -> str:
        choices = chain((first, second), (f"{second}-{number}" for number in count(2)))
        return next(id for id in choices if id.casefold() not in self._people)

    def _link(self, key: Key, name: Name) -> None:
        self._names[key] = name
        self._linked.add(name.name)

    def _name_of(self, kind: names.Kind, id: int | None) -> str | None:
        known = None if id is None else self._names.get(Key(kind, id))
        return known.name if known else None

    def _person(self, key: Key) -> Person | None:
        return self._people[self._names[key].name.casefold()] if key in self._names else None
