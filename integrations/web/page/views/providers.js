function modelsCard({ chosen, stages, config }) {
  const listed = (field) => field.value.split(/[\s,]+/).filter(Boolean);
  const input = (values, placeholder) =>
    h("input", { value: (values ?? []).join(", "), placeholder, spellcheck: "false" });
  const llm = input(chosen.llm, "anthropic:MODEL, ollama:MODEL");
  const byStage = Object.keys(stages).map((stage) => [stage, input(chosen.stages[stage], "as above")]);
  const urls = input(
    Object.entries(chosen.urls).map((pair) => pair.join("=")),
    "local=http://localhost:8000/v1",
  );
  const calls = h("input", { type: "number", min: 0, value: chosen.calls });
  const onsubmit = async (event) => {
    event.preventDefault();
    await post("choose", {
      llm: listed(llm),
      stages: Object.fromEntries(byStage.map(([stage, field]) => [stage, listed(field)])),
      urls: Object.fromEntries(
        listed(urls).map((pair) => [pair.split("=")[0], pair.split("=").slice(1).join("=") || pair]),
      ),
      calls: Number(calls.value),
    });
    toast(`Saved in ${config}`);
    await show();
  };
  const results = h("");
  const test = async () => {
    results.replaceChildren(h("p.muted", "Asking…"));
    const { models } = await post("test");
    const row = (model) => [
      badge(model.ok ? "works" : "failed", model.ok ? "good" : "bad"),
      h("span.path", model.model),
      model.problem ?? `${model.seconds} s`,
    ];
    results.replaceChildren(
      models.length ? table(null, models.map(row)) : h("p.muted", "No model is saved, so nothing was sent."),
    );
  };
  const labelled = (text, field) => h("label", h("span", text), field);
  const fields = [
    labelled("Model, then fallbacks", llm),
    byStage.map(([stage, field]) => labelled(`For ${stage}`, field)),
    labelled("Your own endpoints", urls),
    labelled("Calls in one sleep", calls),
  ];
  return card(
    "Models for sleep",
    h("form", { onsubmit }, fields, h(".tools", h("button.primary", "Save"), button("Test the connection", test))),
    results,
  );
}

function keyRow({ name, url, key, named }) {
  const field = h("input", {
    type: "password",
    autocomplete: "off",
    placeholder: key ? "Replace the key" : "Paste a key",
    "aria-label": `Key for ${name}`,
  });
  const change = async (value) => {
    const { stored } = await post("key", { provider: name, value });
    toast(
      {
        keychain: "Stored in the OS keychain",
        file: "Stored in a file that only you can read, as there is no keychain",
      }[stored] ?? "Removed",
    );
    await show();
  };
  const onsubmit = (event) => {
    event.preventDefault();
    return change(field.value);
  };
  const remove = ["keychain", "file"].includes(key) && button("Remove", () => change(null), { kind: "danger" });
  return h(
    ".item",
    h(".facts", h("strong", name), named && badge("in use", "good"), key && badge(`key: ${key}`), h("span.path", url)),
    h("form.tools", { onsubmit }, field, h("button", "Store"), remove),
  );
}

views.providers = {
  title: "Providers",
  icon: "M4 7h9M17 7h3M4 17h3M11 17h9M15 5a2 2 0 1 0 0 4 2 2 0 0 0 0-4zM9 15a2 2 0 1 0 0 4 2 2 0 0 0 0-4z",
  async draw() {
    const found = await get("providers");
    const subtitle = found.models.length
      ? "Sleep sends tasks, commands and learnings to these models, with secrets masked."
      : "No model is named, so no LLM is sent anything. Sleep works without one.";
    return page(
      "Providers",
      subtitle,
      null,
      h(".columns", modelsCard(found), card("Keys", found.providers.map(keyRow))),
    );
  },
};
