"""How a real model's policy answers fare under review: passed at once, passed later, or replaced by the passage.

    HESABU_MODEL__NAME=local HESABU_MODEL__BASE_URL=http://127.0.0.1:8089/v1 python benchmarks/policy_answers.py

Passing means passing the judge. Every attempt is printed, so that a reader can see whether it is also right.
"""

import argparse
import time
from collections import Counter

from policy_search import ASKER, DEMO_POLICIES, SETS, questions_of

from config.settings import load_settings
from graphs.model.client import chat_model
from graphs.policy.index import PolicyIndex
from graphs.policy.judge import Sources
from graphs.policy.writer import write


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=15)
    wanted = parser.parse_args().questions
    settings = load_settings()
    if not settings.model.name:
        parser.error("set HESABU_MODEL__NAME and HESABU_MODEL__BASE_URL")
    model, passages = chat_model(settings.model), PolicyIndex(DEMO_POLICIES).passages(ASKER)
    cases = [case for case in questions_of(SETS / "demo_chat") if case["sections"]]
    outcomes: Counter[str] = Counter()
    for case in cases[:: max(len(cases) // wanted, 1)][:wanted]:
        passage = next(each for each in passages if each.section == case["sections"][0])
        started = time.monotonic()
        written = write(model, Sources(case["question"], passage), settings.policy)
        passed = "passed at once" if len(written.reflections) == 1 else "passed after review"
        outcome = passed if written.answer else "fell back"
        outcomes[outcome] += 1
        print(
            f"{case['question']} [{passage.section}] {outcome}, {time.monotonic() - started:.0f}s {written.error or ''}"
        )
        for attempt in written.reflections:
            print(f"    {attempt['score']} {attempt['answer']!r} {attempt['comment']}", flush=True)
    print(dict(outcomes))


if __name__ == "__main__":
    main()
