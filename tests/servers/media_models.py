"""A stand-in for an OpenAI-compatible speech or vision service. It gives `answer` with `status`, and keeps `calls`."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        self.server.calls.append((self.path, self.headers["Authorization"], body))
        status, answer = self.server.refusal(body) or (self.server.status, self.server.answer)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_GET = do_POST

    def log_message(self, *_):
        pass


def as_openai(body):
    """A `refusal` for what its newest models do not take."""
    for part, status, message in (
        (b"whisper-1", 404, "The model `whisper-1` does not exist"),
        (b"verbose_json", 400, "response_format 'verbose_json' is not compatible with this model"),
        (b'"temperature"', 400, "Unsupported value: 'temperature' does not support 0 with this model"),
    ):
        if part in body:
            return status, {"error": {"message": message}}
    return None


@contextmanager
def media_models():
    with HTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.calls, server.status, server.answer = [], 200, {}
        server.refusal = lambda body: None
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
