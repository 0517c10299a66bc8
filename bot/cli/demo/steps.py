"""A turn's steps, in a few words each."""

from typing import Any

from ledger.store.auditing.audit import Event


def describe_step(event: Event, message: str) -> str | None:
    detail = event.detail
    match event.name:
        case "spans" if detail["spans"]:
            return "pre-parse: " + ", ".join(f'{kind} "{message[start:end]}"' for kind, start, end in detail["spans"])
        case "reading":
            actions = "; ".join(map(_action, detail["actions"])) or "no action"
            return f"extract ({detail['by']}{'' if detail['sure'] else ', unsure'}): {actions}"
        case "model_call":
            return f"model: {event.text or detail['error']}"
        case "fault":
            return f"validate: {detail['kind']} {detail.get('field', '')}".rstrip() + (
                f": {event.text}" if event.text else ""
            )
        case "correction" if detail["by"] == "model":
            return "reflect: the model is shown its faults"
        case "correction":
            return f"mend: {detail['why']}"
        case "card" | "question":
            return f"{'confirm' if event.name == 'card' else 'ask'}: the thread pauses"
        case "posting":
            return "act: " + ", ".join(f"{account} {amount}" for account, amount in detail["lines"].items())
        case "payment" if detail["state"] == "sending":
            return f"act: the gateway gets {detail['method']}, {detail['target']}"
    return None


def _action(action: dict[str, Any]) -> str:
    return " ".join([action["type"], *(f"{name}={value}" for name, value in action.items() if name != "type")])
