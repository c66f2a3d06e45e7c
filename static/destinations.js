// Keeps a destination's preview up with its form, and an empty row below its conditions.
"use strict";

(() => {
  const form = document.querySelector("form.destination");
  if (!form) return;
  let timer, running;

  async function preview() {
    running?.abort();
    running = new AbortController();
    const body = new URLSearchParams(new FormData(form));
    body.delete("once");
    try {
      const answer = await fetch("/destinations/preview", { method: "POST", body, signal: running.signal });
      const page = new DOMParser().parseFromString(await answer.text(), "text/html");
      form.querySelector("#preview").replaceChildren(...page.querySelector("#preview").childNodes);
    } catch (error) {
      if (error.name !== "AbortError") form.querySelector("#preview").textContent = "The preview could not be loaded.";
    }
  }

  form.addEventListener("input", () => {
    const last = [...form.querySelectorAll(".condition")].at(-1);
    if (last.querySelector("[name=field]").value) {
      const row = last.cloneNode(true);
      row.querySelectorAll("input").forEach((input) => (input.value = ""));
      last.after(row);
    }
    clearTimeout(timer);
    timer = setTimeout(preview, 400);
  });
  preview();
})();
