// Renews the parts of the page that are marked `data-live`, but never one that the reader is using.
"use strict";

const EVERY_MS = 4000;

function inUse(part) {
  const selection = getSelection();
  return (
    part.querySelector(":focus-visible, :active, details[open], [data-edited]") ||
    (!selection.isCollapsed && selection.containsNode(part, true))
  );
}

function renew(part, fresh) {
  const scrolled = [...part.querySelectorAll(".scrolls")].map((box) => box.scrollLeft);
  part.replaceWith(fresh);
  fresh.querySelectorAll(".scrolls").forEach((box, place) => (box.scrollLeft = scrolled[place] ?? 0));
}

async function refresh() {
  const reply = await fetch(location.href, { headers: { "X-Refresh": "1" } });
  if (!reply.ok) throw new Error(reply.statusText);
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (!fresh) return location.reload();
    if (!fresh.isEqualNode(part) && !inUse(part)) renew(part, fresh);
  }
}

async function keepFresh() {
  if (!document.hidden) {
    document.getElementById("stale").hidden = await refresh().then(() => true, () => false);
  }
  setTimeout(keepFresh, EVERY_MS);
}

document.addEventListener("input", (event) => event.target.form?.setAttribute("data-edited", ""));
setTimeout(keepFresh, EVERY_MS);
