"""An OpenAI-compatible server that answers from a script."""

import asyncio
import json
import threading

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse

HANG = object()  # an answer that comes only once `released` is set


def extraction(intent="record_repayment", **fields):
    return json.dumps({"actions": [{"intent": intent, **fields}]})


class ScriptedModel:
    """Each answer is the message's text, an HTTP status, or `HANG`. The last one repeats."""

    def __init__(self):
        self.site = FastAPI()
        self.site.post("/v1/chat/completions")(self._complete)
        self.released = threading.Event()
        self.will_say(extraction("none"))

    def will_say(self, *answers, after_s=0):
        self.released.clear()
        self._answers, self._after_s, self.requests = list(answers), after_s, []

    async def _complete(self, request: Request):
        self.requests.append(json.loads(await request.body()))
        answer = self._answers.pop(0) if len(self._answers) > 1 else self._answers[0]
        await asyncio.sleep(self._after_s)
        if answer is HANG:
            await asyncio.to_thread(self.released.wait, 30)
            answer = extraction("none")
        if isinstance(answer, int):
            return JSONResponse({"error": {"message": "scripted failure"}}, answer)
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": answer}}
        usage = {"prompt_tokens": 90, "completion_tokens": 10, "total_tokens": 100}
        return {
            "id": "scripted",
            "object": "chat.completion",
            "created": 0,
            "model": "scripted",
            "choices": [choice],
            "usage": usage,
        }
