// Forms on a bad line. Typed words stay in this browser until the server has them, and a failure leaves the form as it is.

const STEP_MS = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 280;
const DRAFT_LASTS_MS = 7 * 24 * 3600 * 1000;
const SECOND_TAP_MS = 3000;
const OWN = `draft ${document.body.dataset.person}: `;

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const draftKeys = () => Object.keys(localStorage).filter((key) => key.startsWith("draft "));

// A draft keeps its form's `once`, so words that did arrive have no second effect when they are sent again.
function keepDraft(box) {
  const key = OWN + box.dataset.draft;
  const once = box.form.elements.once;
  const draft = JSON.parse(localStorage.getItem(key));
  if (draft) {
    [box.value, once.value] = [draft.text, draft.once];
    box.closest("details")?.setAttribute("open", "");
  }
  box.addEventListener("input", () => {
    if (box.value) localStorage.setItem(key, JSON.stringify({ text: box.value, once: once.value, at: Date.now() }));
    else localStorage.removeItem(key);
  });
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

function showFailure(form, text) {
  form.querySelector(".alert")?.remove();
  form.append(Object.assign(document.createElement("p"), { className: "alert bad said", role: "alert", textContent: text }));
}

function showTimeline(html) {
  const panel = Object.assign(document.createElement("section"), { className: "panel reading" });
  panel.innerHTML = html; // rendered and escaped by the server
  const stage = document.querySelector("#stage");
  stage.replaceChildren(panel);
  delete stage.dataset.seen;
}

// Gives `next`, the address to go to, or else a `failure`.
async function send(form, submitter) {
  const fields = new FormData(form, submitter);
  const body = form.enctype === "multipart/form-data" ? fields : new URLSearchParams(fields);
  const response = await fetch(form.action, { method: "POST", body, headers: { Accept: "application/x-ndjson" } });
  if (response.status === 401) return { failure: "Your sign-in has ended, and nothing was sent. Sign in again with a new link." };
  for await (const line of linesOf(response)) {
    if (!line.timeline) return line;
    showTimeline(line.timeline);
    await pause(STEP_MS);
  }
  throw new Error("The answer was cut off.");
}

function tooLarge(form) {
  for (const input of form.querySelectorAll("[data-most-bytes]")) {
    const file = [...input.files].find((one) => one.size > input.dataset.mostBytes);
    if (file) return { failure: `${file.name} is larger than ${input.dataset.mostBytes / 1e6} MB. Split it.` };
  }
}

async function submitInPlace(form, submitter) {
  const box = form.querySelector("[data-draft]");
  const noConnection = { failure: "The connection failed. Send it again: it will not be done twice." };
  form.querySelector(".alert")?.remove();
  form.ariaBusy = "true";
  const answer = tooLarge(form) ?? (await send(form, submitter).catch(() => noConnection));
  if (answer.next) {
    if (box) localStorage.removeItem(OWN + box.dataset.draft);
    return location.assign(answer.next);
  }
  form.ariaBusy = null;
  document.querySelector(".reading")?.remove();
  showFailure(form, (answer.failure ?? answer.detail) + (box?.value ? " Your words are kept on this device." : ""));
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  if (form.ariaBusy) return event.preventDefault();
  if (form.matches(".me")) for (const key of draftKeys()) localStorage.removeItem(key);
  if (form.elements.once && !form.matches(".opens-page")) {
    event.preventDefault();
    submitInPlace(form, event.submitter);
  } else {
    form.ariaBusy = "true";
    setTimeout(() => (form.ariaBusy = null), SECOND_TAP_MS);
  }
});

addEventListener("pageshow", (event) => event.persisted && location.reload());

for (const key of draftKeys()) {
  if (Date.now() - JSON.parse(localStorage.getItem(key)).at > DRAFT_LASTS_MS) localStorage.removeItem(key);
}
document.querySelectorAll("[data-draft]").forEach(keepDraft);

for (const example of document.querySelectorAll("[data-example]")) {
  example.addEventListener("click", () => {
    const box = document.querySelector("[data-draft]");
    box.value = example.textContent;
    box.dispatchEvent(new Event("input"));
    box.focus();
  });
}
