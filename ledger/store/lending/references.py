"""The several receipt codes of one payment, such as a bank's beside M-Pesa's."""

from collections.abc import Sequence
from itertools import permutations

from sqlalchemy import Connection, insert, select

from ledger.store.schema.references import reference_pairs


def pair_up(conn: Connection, codes: Sequence[str]) -> None:
    if len(codes) < 2:
        return
    known = conn.execute(select(reference_pairs).where(reference_pairs.c.code.in_(codes))).all()
    for code, other in sorted(set(permutations(codes, 2)).difference(map(tuple, known))):
        conn.execute(insert(reference_pairs).values(code=code, other=other))
