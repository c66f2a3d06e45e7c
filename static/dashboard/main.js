// Runs inside PocketBase's dashboard, and ties it to Onceover's sign-in. The dashboard
// starts at this script's first await, so there is none outside a handler.

const ours = (path) => new URL(`../${path}`, location).href;
const leaveFor = (path) => new Promise(() => location.replace(ours(path))); // never settles, so nothing is shown meanwhile

// Where to go on after signing in. A stale token may have changed the address by now.
let place = "#/";
const remember = (hash) => hash && hash !== "#/login" && (place = hash);
remember(new URL(performance.getEntriesByType("navigation")[0].name).hash);
remember(location.hash);
addEventListener("hashchange", (event) => remember(new URL(event.newURL).hash));

app.routes.blank("#/pbinstall/{token}", (route) => leaveFor(`first-admin/${route.params.token}`));

// In place of its own form, the dashboard takes the session that the pages have.
app.routes.blank("#/login", async () => {
  const answer = await fetch(ours("dashboard-session"), { method: "POST", redirect: "manual" });
  if (answer.type === "opaqueredirect") return leaveFor(`login?next=${encodeURIComponent(`/_/${place}`)}`);
  if (!answer.ok) return leaveFor("status"); // which says why not
  const { token, record } = await answer.json();
  app.pb.authStore.save(token, record);
  location.replace(place);
});

document.addEventListener("click", async (event) => {
  if (!event.target.closest(".dropdown-item-logout")) return;
  event.stopPropagation();
  await fetch(ours("logout"), { method: "POST", redirect: "manual" });
  app.pb.authStore.clear();
}, true);

document.body.prepend(t.div(
  { style: "display:flex;flex-wrap:wrap;gap:4px 16px;justify-content:space-between;padding:8px 20px;background:#0b7268;color:#fff;font-size:13px" },
  t.span(null, t.strong(null, "PocketBase dashboard"), " · the raw records and server settings behind Onceover"),
  t.a({ href: ours(""), style: "color:inherit;font-weight:600" }, "Back to Onceover"),
));
document.body.style.cssText += "display:flex;flex-direction:column";
document.querySelector("main").style.cssText += "flex:1;min-height:0";
