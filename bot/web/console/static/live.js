// Makes the pages live. Each works without it.

const POLL_MS = 2000;
const STEP_MS = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 280;

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function followTheLog() {
  const badge = document.querySelector("#live");
  badge.hidden = false;
  for (;;) {
    await pause(POLL_MS);
    if (document.hidden) continue;
    const log = document.querySelector("#log");
    const address = new URL(location);
    address.searchParams.set("seen", log.dataset.seen);
    const response = await fetch(address).catch(() => null);
    if (response?.status === 401) return location.reload();
    badge.hidden = !response?.ok;
    if (response?.status === 200) {
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      log.replaceWith(page.querySelector("#log"));
    }
  }
}

async function* linesOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

async function watchTheReading(form) {
  const panel = Object.assign(document.createElement("section"), { className: "panel reading" });
  document.querySelector("#stage").replaceChildren(panel);
  const body = new URLSearchParams(new FormData(form));
  const response = await fetch(form.action, { method: "POST", body, headers: { Accept: "application/x-ndjson" } });
  for await (const line of linesOf(response)) {
    if (line.next) return location.assign(line.next);
    panel.innerHTML = line.story; // rendered and escaped by the server
    await pause(STEP_MS);
  }
  throw new Error("The stream ended early.");
}

if (document.querySelector("#live")) followTheLog();

const form = document.querySelector("form.watched");
form?.addEventListener("submit", (event) => {
  event.preventDefault();
  form.querySelector("button").disabled = true;
  form.elements.text.readOnly = true;
  // The same form sent again has no second effect, and its page shows the answer or the failure.
  watchTheReading(form).catch(() => form.submit());
});

for (const example of document.querySelectorAll("[data-example]")) {
  example.addEventListener("click", () => {
    form.elements.text.value = example.textContent;
    form.elements.text.focus();
  });
}
