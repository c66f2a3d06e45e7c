// Runs inside PocketBase's dashboard before it shows a page, and ties it to Onceover's sign-in.

const ours = (path) => new URL(`../${path}`, location).href;
const leaveFor = (path) => new Promise(() => location.replace(ours(path))); // never settles, so nothing is shown meanwhile
// A stale token may have sent the dashboard to its own sign-in page by now.
const opened = new URL(performance.getEntriesByType("navigation")[0].name).hash;
let place = location.hash === "#/login" ? opened : location.hash;

if (place.startsWith("#/pbinstall/")) await leaveFor(`first-admin/${place.split("/")[2]}`);
if (place.startsWith("#/auth/")) return; // a link in one of PocketBase's e-mails

const signIn = () => leaveFor(`login?next=${encodeURIComponent(`/_/${place === "#/login" ? "" : place}`)}`);
app.pb.cancelAllRequests();
const answer = await fetch(ours("dashboard-session"), { method: "POST", redirect: "manual" });
if (answer.type === "opaqueredirect") await signIn();
// Otherwise this is a viewer's browser, or the pages are failing. The dashboard's own sign-in stays for that.
if (answer.ok) {
  const { token, record } = await answer.json();
  app.pb.authStore.save(token, record);
  history.replaceState(null, "", place === "#/login" ? "#/" : place);
  addEventListener("hashchange", () => location.hash !== "#/login" && (place = location.hash));
  app.routes.blank("#/login", signIn);
  document.addEventListener("click", async (event) => {
    if (!event.target.closest(".dropdown-item-logout")) return;
    event.stopPropagation();
    await fetch(ours("logout"), { method: "POST", redirect: "manual" });
    app.pb.authStore.clear();
  }, true);
}

document.body.prepend(t.div(
  { style: "display:flex;flex-wrap:wrap;gap:4px 16px;justify-content:space-between;padding:8px 20px;background:#0b7268;color:#fff;font-size:13px" },
  t.span(null, t.strong(null, "PocketBase dashboard"), " · the raw records and server settings behind Onceover"),
  t.a({ href: ours(""), style: "color:inherit;font-weight:600" }, "Back to Onceover"),
));
document.body.style.cssText += "display:flex;flex-direction:column";
document.querySelector("main").style.cssText += "flex:1;min-height:0";
