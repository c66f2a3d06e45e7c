// Every page works without this file. It adds the reader's time zone, copy
// buttons, live updates, and feedback while a form is being sent.
"use strict";

document.documentElement.classList.add("js");

// The server words every time, in the zone that this cookie names.
const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
const hasZone = () => document.cookie.split("; ").includes(`onceover_zone=${zone}`);
if (!hasZone()) {
  document.cookie = `onceover_zone=${zone}; path=/; max-age=31536000; samesite=lax`;
  if (hasZone() && "reloadable" in document.body.dataset) location.reload();
}

document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const text = button.parentElement.querySelector("code");
  getSelection().selectAllChildren(text);
  try {
    await navigator.clipboard.writeText(text.textContent);
    getSelection().removeAllRanges();
    button.textContent = "Copied";
  } catch {
    button.textContent = "Selected"; // browsers keep the clipboard from plain http
  }
  setTimeout(() => (button.textContent = "Copy"), 2000);
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  if (form.ariaBusy) event.preventDefault();
  form.ariaBusy = "true";
  // The dashboard keeps a session of its own, which must not outlast this one.
  if (form.matches(".account")) localStorage.removeItem("__pb_superusers__/_");
});
addEventListener("pageshow", () => document.querySelectorAll("form[aria-busy]").forEach((form) => (form.ariaBusy = null)));

// While someone reads the feed, its rows are pinned: they change in place, and
// newer events are announced instead of pushing them down.
function isReading(list) {
  return list.getBoundingClientRect().top < 0 || list.matches(":hover, :focus-within");
}

document.addEventListener("htmx:config:request", (event) => {
  const { sourceElement: region, request } = event.detail.ctx;
  const busy = !getSelection().isCollapsed || region.querySelector("form[aria-busy]");
  if (document.hidden || busy || !("live" in region.dataset)) return event.preventDefault();
  const list = region.querySelector("[data-pin]");
  if (list && isReading(list)) request.headers["Onceover-Pin"] = list.dataset.pin;
});

// A page that can no longer be refreshed says so, and does not go on looking healthy.
// A refresh that hangs counts too. It is left to finish, which takes the notice away.
const patience = 5000;
let overdue;
function markStale(stale) {
  clearTimeout(overdue);
  document.querySelector(".stale").hidden = !stale;
}
document.addEventListener("htmx:before:request", () => {
  clearTimeout(overdue);
  overdue = setTimeout(markStale, patience, true);
});
document.addEventListener("htmx:error", () => markStale(true));
document.addEventListener("htmx:after:request", (event) => markStale(event.detail.ctx.response.status >= 400));
