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
  if (form.method !== "post" || event.submitter?.matches("[data-downloads]")) return;
  if (form.ariaBusy) event.preventDefault();
  form.ariaBusy = "true";
  // The dashboard's open tabs watch its copy of the session.
  if (form.action.endsWith?.("/logout")) localStorage.removeItem(`__pb_superusers__${document.querySelector(".brand").pathname}_`);
});
addEventListener("pageshow", () => document.querySelectorAll("form[aria-busy]").forEach((form) => (form.ariaBusy = null)));

// While someone reads the feed, its rows are pinned: they change in place, and
// newer events are announced instead of pushing them down.
function isReading(list) {
  return list.getBoundingClientRect().top < 0 || list.matches(":hover, :focus-within");
}

// When the session has ended, the server reloads the page, unless that would lose what was typed.
let typed = false;
document.addEventListener("input", ({ target }) => (typed ||= target.form?.method === "post"));

// A search that is slow, as in a very large inbox, is repeated less often: an open tab must not keep the server busy.
const searching = Boolean(new URLSearchParams(location.search).get("q"));
let asked = 0, restUntil = 0;
document.addEventListener("htmx:before:request", () => (asked = performance.now()));
document.addEventListener("htmx:after:request", () => {
  if (searching) restUntil = performance.now() + Math.min(10 * (performance.now() - asked), 60_000);
});

document.addEventListener("htmx:config:request", (event) => {
  const { sourceElement: region, request } = event.detail.ctx;
  if (typed) request.headers["Onceover-Typed"] = "1";
  const busy = !getSelection().isCollapsed || region.querySelector("form[aria-busy]") || performance.now() < restUntil;
  if (document.hidden || busy || !("live" in region.dataset)) return event.preventDefault();
  const list = region.querySelector("[data-pin]");
  if (list && isReading(list)) request.headers["Onceover-Pin"] = list.dataset.pin;
});

// A page that can no longer be refreshed says so, and does not go on looking healthy.
// A refresh that hangs counts too. It is left to finish, which takes the notice away.
const patience = 5000;
let overdue;
function markStale(status) {
  clearTimeout(overdue);
  const banner = document.querySelector(".stale");
  banner.hidden = status < 400;
  banner.textContent = status === 401
    ? "Your session has ended, so this page is out of date. You can still send the form: it is kept while you sign in."
    : "Onceover is not answering, so this page is out of date.";
}
document.addEventListener("htmx:before:request", () => {
  clearTimeout(overdue);
  overdue = setTimeout(markStale, patience, 504);
});
document.addEventListener("htmx:error", () => markStale(503));
document.addEventListener("htmx:after:request", (event) => markStale(event.detail.ctx.response.status));

// On a phone a menu is one row, which shows the current page, also after the phone is turned.
for (const menu of document.querySelectorAll(".side, .top nav")) {
  new ResizeObserver(() => {
    const current = menu.querySelector("[aria-current]");
    if (current) menu.scrollLeft += current.getBoundingClientRect().left - innerWidth / 3;
  }).observe(menu);
}

// Browsers ignore autofocus when the URL has a fragment.
if (location.hash) addEventListener("load", () => document.querySelector(".refusal")?.focus());
