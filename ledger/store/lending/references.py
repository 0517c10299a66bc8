"""The several receipt codes of one payment, such as a bank's beside M-Pesa's."""

from collections.abc import Sequence
from itertools import permutations

from sqlalchemy import Connection, Text, bindparam, insert, select

from ledger.store.database import Reader
from ledger.store.schema.references import reference_pairs

_OTHERS = select(reference_pairs.c.other).where(reference_pairs.c.code == bindparam("reference"))
SAME_PAYMENT = _OTHERS.union_all(select(bindparam("reference", type_=Text)))


def of_payment(db: Reader, code: str) -> set[str]:
    """This code, and any that came with it."""
    return set(db.execute(SAME_PAYMENT, {"reference": code}).scalars())


def pair_up(conn: Connection, codes: Sequence[str]) -> None:
    if len(codes) < 2:
        return
    known = conn.execute(select(reference_pairs).where(reference_pairs.c.code.in_(codes))).all()
    for code, other in sorted(set(permutations(codes, 2)).difference(map(tuple, known))):
        conn.execute(insert(reference_pairs).values(code=code, other=other))
