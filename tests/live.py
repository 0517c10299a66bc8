"""The demo's book after `hesabu go-live`."""

from bot.features.importing import going_live


def go_live(lender):
    """A late fee of 100 falls after three days of grace."""
    lender.restart(products={"default": {"grace_days": 3, "late_fee_fixed": 100}})
    with lender.app.unit_of_work("cli") as uow:
        going_live.go_live(uow)
    return lender
