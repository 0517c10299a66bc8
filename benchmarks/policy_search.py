"""How often policy search finds the right passage, and declines what the documents do not answer.

    python benchmarks/policy_search.py [--misses] [SET ...]

A set is a folder with `questions.jsonl` and `policies/`. One without `policies/` asks about the demo policy.
An answerable question that is declined counts as a miss.
"""

import argparse
import json
from pathlib import Path

from config.settings.policy import PolicySettings
from graphs.policy.documents.outline import without_number
from graphs.policy.embeddings import embeddings_for
from graphs.policy.index import PolicyIndex
from graphs.policy.passages import Asker

SETS = Path(__file__).parent / "policy_sets"
DEMO_POLICIES = Path(__file__).parents[1] / "config" / "demo" / "policies"
ASKER = Asker(is_staff=True, branch=None)


def policies_of(folder: Path) -> Path:
    return folder / "policies" if (folder / "policies").is_dir() else DEMO_POLICIES


def questions_of(folder: Path) -> list[dict]:
    return [json.loads(line) for line in (folder / "questions.jsonl").read_text(encoding="utf-8").splitlines()]


def measure(policy_index: PolicyIndex, cases: list[dict], show_misses: bool) -> str:
    first, in_three, declined = [], [], []
    for case in cases:
        found = policy_index.search(case["question"], ASKER)
        shown = [without_number(each.section) for each in [found.answer, *found.others]] if found.answer else []
        right = [section in map(without_number, case["sections"]) for section in shown]
        if case["sections"]:
            first.append(any(right[:1]))
            in_three.append(any(right))
        else:
            declined.append(not shown)
        if show_misses and not (first if case["sections"] else declined)[-1]:
            print(f"    {found.score:.2f} {case['question']} | wanted {case['sections']} | got {shown}")
    return f"first {_share(first)}, in three {_share(in_three)}, declined {_share(declined)}"


def _share(marks: list[bool]) -> str:
    return f"{sum(marks)}/{len(marks)} ({sum(marks) / max(len(marks), 1):.0%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", type=Path, default=sorted(SETS.iterdir()))
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    print("Bars: first 85% with embeddings; in three 75% with keywords; declined 80% either way.")
    methods = {"keywords": None}
    if embeddings := embeddings_for(PolicySettings()):
        embeddings.scores("Fail here if the model cannot be loaded, where search would fall back to keywords.", [])
        methods["embeddings"] = embeddings
    for folder in options.sets:
        for name, method in methods.items():
            figures = measure(PolicyIndex(policies_of(folder), method), questions_of(folder), options.misses)
            print(f"{folder.name:15} {name:11} {figures}")


if __name__ == "__main__":
    main()
