// Helps with adding a source.
"use strict";

// Filters the senders while someone types, by the rule of views/source_tiles.go.
document.querySelector(".senders input")?.addEventListener("input", ({ target }) => {
  const page = target.closest(".senders");
  const wanted = target.value.toLowerCase().replace(/[^\p{L}\p{N}\s]/gu, "").match(/\S+/g) ?? [];
  for (const tile of page.querySelectorAll("[data-words]")) {
    tile.hidden = wanted.length ? !wanted.every((word) => tile.dataset.words.includes(word)) : "alias" in tile.dataset;
  }
  for (const group of page.querySelectorAll("section")) group.hidden = !group.querySelector("li:not([hidden])");
  const found = page.querySelectorAll("li:not([hidden])").length;
  page.querySelector(".empty").hidden = found > 0;
  page.querySelector("[role=status]").textContent = `${found} found`;
});

// A new source's URL follows its name, until someone types a URL of their own.
document.querySelector("[data-slug-follows]")?.addEventListener("input", ({ target, currentTarget: pair }) => {
  if (target.name === "slug") delete pair.dataset.slugFollows;
  if (!("slugFollows" in pair.dataset)) return;
  const slug = pair.querySelector("[name=slug]");
  const words = target.value.toLowerCase().normalize("NFKD").replace(/[\p{M}'’]/gu, "").match(/[a-z0-9]+/g) ?? [];
  slug.value = words.join("-").slice(0, 40).replace(/-$/, "") || slug.defaultValue;
});
