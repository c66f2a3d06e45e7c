// The feed's filters and charts. Like app.js, it only adds to pages that work without it.
"use strict";

(() => {
  const filters = document.getElementById("filters");

  // A filter that is picked from its open menu applies at once. On a closed menu,
  // arrow keys pass through every option on the way, so Enter applies the choice.
  let stepping = false;
  document.addEventListener("pointerdown", () => (stepping = false));
  document.addEventListener("keydown", (event) => {
    stepping = ![" ", "F4", "Enter"].includes(event.key) && !event.altKey;
    const { target } = event;
    if (event.key === "Enter" && target.matches("select[data-applies]") && !target.selectedOptions[0].defaultSelected) {
      event.preventDefault();
      apply(target);
    }
    const search = document.querySelector("input[type=search]");
    if (event.key === "/" && search && !target.closest("input, textarea, select")) {
      event.preventDefault();
      search.select();
    }
  });
  document.addEventListener("change", ({ target }) => {
    if (target.matches("[data-applies]") && !stepping) apply(target);
  });

  function apply(control) {
    const first = control.name === "period" && { dates: "from", times: "since" }[control.value];
    if (first) control.form.elements[first].focus();
    else control.form.requestSubmit();
  }

  // Export and Resend take what the form shows, also before it is sent.
  let edited = false;
  function followFilters() {
    if (!edited) return;
    const given = new URLSearchParams([...new FormData(filters)].filter(([name, value]) => value !== "" || name === "period"));
    document.querySelectorAll("a[data-filtered]").forEach((link) => (link.search = given));
  }
  for (const name of ["input", "change"]) {
    filters?.addEventListener(name, () => {
      edited = true;
      followFilters();
    });
  }
  for (const name of ["click", "auxclick", "contextmenu", "htmx:after:settle"]) document.addEventListener(name, followFilters, true);

  addEventListener("pageshow", (event) => {
    // Back brings the page as it was left, with the filters that led away from it.
    if (event.persisted && filters) {
      filters.reset();
      followFilters();
    }
    // The server remembers one search for the whole browser. Each tab has its own.
    if (filters) sessionStorage.setItem("onceover_feed", location.search);
    const back = document.querySelector("a[data-to-feed]");
    const search = sessionStorage.getItem("onceover_feed");
    if (back && search !== null) back.search = search;
  });

  // A bar's values show under the chart when it is touched or pointed at.
  for (const name of ["pointerover", "pointerdown"]) {
    document.addEventListener(name, ({ target }) => {
      const bar = target.closest(".chart g");
      if (bar) bar.closest(".chart").querySelector("output").textContent = bar.textContent;
    });
  }
})();
