from tests.fineract_lender import fineract_server, front, unsynced  # noqa: F401
