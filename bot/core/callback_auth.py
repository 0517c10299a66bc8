"""Authenticating a service's callback by its secret and its network."""

from __future__ import annotations

import hmac
from collections.abc import Collection
from ipaddress import IPv4Network, IPv6Network, ip_address
from typing import TYPE_CHECKING

from pydantic import SecretStr

if TYPE_CHECKING:
    from fastapi import Request


def revealed(secret: SecretStr | None) -> str:
    return secret.get_secret_value() if secret else ""


def is_the_secret(given: str | None, secret: str) -> bool:
    """In constant time. Nothing matches a secret that is not set."""
    return bool(secret) and hmac.compare_digest((given or "").encode(errors="replace"), secret.encode())


def is_from(networks: Collection[IPv4Network | IPv6Network], request: Request) -> bool:
    """With no network named, anywhere will do."""
    try:
        caller = ip_address(request.client.host if request.client else "")
    except ValueError:
        return not networks
    return not networks or any(caller in network for network in networks)
