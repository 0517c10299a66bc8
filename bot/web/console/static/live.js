// Keeps a page up to date with the book, and lets a finger read the chart. Each page works without this.

const POLL_MS = 2000;

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const lastSeen = () => document.querySelector("[data-seen]")?.dataset.seen;

// A part that has not changed stays as it is, so that nothing moves under a finger.
function renew(html) {
  const page = new DOMParser().parseFromString(html, "text/html");
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (!fresh || part.querySelector("[aria-busy]")) continue;
    if (fresh.textContent !== part.textContent) part.replaceWith(fresh);
    else if (fresh.dataset.seen) part.dataset.seen = fresh.dataset.seen;
  }
}

async function followTheBook() {
  const badge = document.querySelector("#live") ?? {};
  badge.hidden = false;
  for (await pause(POLL_MS); lastSeen(); await pause(POLL_MS)) {
    if (document.hidden) continue;
    const address = new URL(location);
    address.searchParams.set("seen", lastSeen());
    try {
      const response = await fetch(address);
      if (response.status === 401) return location.reload();
      badge.hidden = !response.ok;
      if (response.status === 200) {
        const html = await response.text();
        if (lastSeen()) renew(html);
      }
    } catch {
      badge.hidden = true;
    }
  }
}

if (lastSeen()) followTheBook();

// On a phone a day is narrower than a finger, so the finger can slide to it.
document.querySelector(".columns")?.addEventListener("pointermove", (event) => {
  document.elementFromPoint(event.clientX, event.clientY)?.closest("g")?.focus({ preventScroll: true });
});
