"""Payments through each stand-in gateway, with its faults, until the journal and the gateway's record must agree.

python -m benchmarks.payments [--payouts 1000] [--seed 1] [--gateway daraja]
"""

import argparse
import logging
import tempfile
from contextlib import closing
from pathlib import Path

from bot.core.logs import set_up_logs
from tests.conftest import fill_demo_book
from tests.gateway_lender import connect_gateway
from tests.lender import Lender
from tests.servers.daraja import Daraja
from tests.servers.own_system import OwnSystem
from tests.servers.razorpay import Razorpay
from tests.simulation import Simulation

STAND_INS = {stand_in.name: stand_in for stand_in in (Daraja, Razorpay, OwnSystem)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--payouts", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--timeout", type=float, default=1, help="Seconds. Raise it on a busy machine.")
    parser.add_argument("--gateway", choices=STAND_INS, action="append")
    options = parser.parse_args()
    logging.disable(logging.ERROR)  # every fault here is meant
    for name in options.gateway or STAND_INS:
        with tempfile.TemporaryDirectory() as folder:
            fill_demo_book(home=Path(folder))
            with closing(Lender(Path(folder))) as lender, connect_gateway(lender, STAND_INS[name]) as connected:
                set_up_logs(lender.app.settings)
                simulation = Simulation(connected, options.seed, options.timeout)
                met = simulation.run(options.payouts)
                in_journal = connected.with_gateway(simulation.place["currency"])
                print(f"{name}, seed {options.seed}: journal {in_journal}, gateway {connected.gateway.balance:.2f}")
                for what, count in sorted(met.items()):
                    print(f"  {count:6,}  {what}", flush=True)


if __name__ == "__main__":
    main()
