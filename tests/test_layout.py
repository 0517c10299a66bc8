"""The modules import one way, and every released name still imports from where it was."""

import pkgutil
from graphlib import TopologicalSorter

import grimp
import pytest

from bot.actions.command import always_a_card
from ledger.drafts import Draft

RELEASED = {
    "bot.actions.base": "Action",
    "bot.actions.command": "Command always_a_card",
    "bot.channels": "CHANNELS",
    "bot.channels.base": "Channel",
    "bot.clerk": "Clerk",
    "bot.gateways": "GATEWAYS",
    "bot.gateways.base": "Collector Gateway",
    "bot.messages": "Incoming Letter",
    "bot.registry": "ACTIONS",
    "bot.turns.reception": "receive",
    "config.settings": "Settings load_settings",
    "config.settings.core": "GatewayName",
    "graphs.conversation.commands": "Decide Perform Propose Tell",
    "graphs.desk": "Desk",
    "graphs.findings": "Caution Filled Mended Misread Missing NeedsApproval Refused",
    "graphs.reading": "Note Reading Roster Scene Span answer correct corrects_itself has_a_verb is_a_second_thought "
    "is_pasted is_vague preparse read runs_on verdict",
    "graphs.reflection": "Reflection ReflectionAgent Result",
    "graphs.vetting": "ActionRules",
    "ledger.drafts": "Draft",
    "ledger.position": "Position",
    "ledger.proposals": "Proposal",
    "ledger.store.checkpoints": "HeldSaver",
    "ledger.store.database": "Conflict",
    "ledger.store.proposals": "decide",
}


@pytest.mark.parametrize("module", RELEASED)
def test_released_names_import_from_their_old_place(module):
    found = pkgutil.resolve_name(module)
    assert [name for name in RELEASED[module].split() if not hasattr(found, name)] == []


def test_a_released_keyword_still_works():
    (caution,) = always_a_card(Draft(type="freeze"), desk=None)
    assert caution.reason == "freeze"


def test_no_modules_import_each_other_in_a_circle():
    """Imports under TYPE_CHECKING and inside functions count too."""
    graph = grimp.build_graph("bot", "graphs", "ledger", "config", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)
