// Keeps a wording's preview up with its form, and lets the settings be tested without leaving theirs.
"use strict";

(() => {
  // send posts a form as its button would, and returns the page that answers.
  async function send(form, button, signal) {
    const body = new URLSearchParams(new FormData(form));
    body.delete("once");
    const answer = await fetch(button.formAction, { method: "POST", body, signal });
    return new DOMParser().parseFromString(await answer.text(), "text/html");
  }
  const take = (page, id) => document.getElementById(id).replaceChildren(...page.getElementById(id).childNodes);

  const wording = document.querySelector("form.wording");
  if (wording) {
    const template = wording.elements.template;
    let timer, running;
    async function preview() {
      running?.abort();
      running = new AbortController();
      try {
        const page = await send(wording, wording.querySelector(".preview"), running.signal);
        take(page, "preview");
        if (page.getElementById("paths").textContent !== document.getElementById("paths").textContent) take(page, "paths");
      } catch (error) {
        if (error.name !== "AbortError") document.getElementById("preview").textContent = "The preview could not be loaded.";
      }
    }
    wording.addEventListener("input", () => {
      clearTimeout(timer);
      timer = setTimeout(preview, 250);
    });
    template.setSelectionRange(template.value.length, template.value.length);
    wording.addEventListener("click", ({ target }) => {
      const text = target.closest("[data-insert]")?.dataset.insert;
      if (!text) return;
      const joined = /[^\s[(#]$/.test(template.value.slice(0, template.selectionStart));
      template.setRangeText(joined ? ` ${text}` : text, template.selectionStart, template.selectionEnd, "end");
      template.focus();
      preview();
    });
  }

  for (const button of document.querySelectorAll("form.settings [data-result]")) {
    button.addEventListener("click", async (event) => {
      event.preventDefault();
      const result = document.getElementById(button.dataset.result);
      button.form.ariaBusy = "true";
      try {
        take(await send(button.form, button), result.id);
        result.scrollIntoView({ block: "nearest" });
      } catch {
        result.textContent = "The test could not be run. Reload the page, and try again.";
      }
      button.form.ariaBusy = null;
    });
  }

  document.getElementById("provider")?.addEventListener("change", ({ target }) => {
    const { endpoint, model, minute, day, note } = target.selectedOptions[0].dataset;
    if (!endpoint) return;
    const fields = target.form.elements;
    for (const [name, value] of Object.entries({ OPENAI_BASE_URL: endpoint, ONCEOVER_MODEL: model, ONCEOVER_MODEL_RPM: minute, ONCEOVER_MODEL_DAILY_LIMIT: day })) {
      if (!fields[name].readOnly) fields[name].value = value;
    }
    if (fields.without) fields.without.checked = endpoint.startsWith("http://");
    document.getElementById("provider-hint").textContent = note;
  });
})();
