async function callDetail(made) {
  const found = await get("call", { ptr: made.ptr }).catch((error) => error);
  if (found instanceof Error) return card("", empty("Its text is gone", found.message));
  return h(
    ".columns.beside",
    card(`Digest · ${count(made.digest_tokens, "token")}`, h("pre", found.digest)),
    card(`Raw · ${count(made.raw_tokens, "token")}`, h("pre", found.raw)),
  );
}

views.router = {
  title: "Router",
  icon: "M4 5h16l-6 7v6l-4 2v-8z",
  async draw(subject) {
    const { totals, calls } = await get("calls");
    const frame = (...content) => page("Router", "What the model was given in place of heavy output.", null, content);
    if (!calls.length)
      return frame(
        card(
          "",
          empty(
            "Nothing has been routed yet",
            "Try `dhee exec -- git log -p`. With `dhee install`, hooks digest heavy output by themselves.",
          ),
        ),
      );
    const items = calls.map((made) => ({ ...made, id: made.ptr }));
    const chosen = pick(items, subject);
    const row = (made) => [
      h(".title", h("span.path", made.command || made.ptr)),
      h(
        ".facts",
        made.exit ? badge(`exit ${made.exit}`, "bad") : badge(made.kind),
        h("span", `${compact(made.raw_tokens)} → ${compact(made.digest_tokens)}`),
        ago(made.at),
      ),
    ];
    return frame(
      h(
        ".stats",
        stat(number(totals.calls), "Calls"),
        stat(compact(totals.saved_tokens), "Tokens saved"),
        stat(percent(totals.saved_tokens / Math.max(1, totals.unrouted_tokens)), "Less than a host would show"),
        stat(number(totals.expansions), "Expansions"),
      ),
      split("router", items, chosen, row, await callDetail(chosen)),
    );
  },
};
