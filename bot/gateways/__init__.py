"""Where money goes out and comes in. docs/contributing.md says how to add a gateway."""

from collections.abc import Mapping

from bot.gateways.base import Gateway
from bot.gateways.daraja import Daraja
from bot.gateways.razorpay import Razorpay
from bot.gateways.sandbox import Sandbox
from bot.gateways.webhook import Webhook

GATEWAYS: Mapping[str, type[Gateway]] = {gateway.name: gateway for gateway in (Sandbox, Daraja, Razorpay, Webhook)}
