// Filters the senders while someone types, by the rule of views/source_tiles.go.
"use strict";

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
