const outcome = ({ succeeded }) => succeeded !== null && badge(succeeded ? "succeeded" : "failed");

function step({ role, text, tool, output, exit }) {
  if (!tool)
    return h(
      "li.said",
      h(".facts", h("strong", role)),
      text.length > 700
        ? h("details", h("summary", h("span.passage", clipped(text, 400))), h("pre", text))
        : h("p.passage", text),
    );
  const head = [
    h("code", clipped(text.split("\n")[0], 140)),
    !["bash", "shell"].includes(tool) && badge(tool),
    exit ? badge(`exit ${exit}`, "bad") : null,
  ];
  const rest = [text.includes("\n") && h("pre", text), h("pre", output || "(no output)")];
  return h(exit ? "li.failed" : "li", h("details", h("summary", head), rest));
}

async function episodeDetail(uid) {
  const found = await get("episode", { uid });
  const judge = (verdict) => async () => {
    await verb("feedback", uid, verdict);
    toast(`Marked as ${verdict}; the next sleep learns from that`);
    await show();
  };
  Object.assign(state.keys, { g: judge("good"), b: judge("bad") });
  return [
    card(
      prose(found.title),
      h(
        ".facts",
        outcome(found),
        [found.agent, found.project, ago(found.at), count(found.events.length, "event")]
          .filter(Boolean)
          .map((fact) => h("span", fact)),
      ),
      h(
        ".tools",
        button("Good", judge("good"), { key: "G", kind: found.feedback === true && "primary" }),
        button("Bad", judge("bad"), { key: "B", kind: found.feedback === false && "primary" }),
      ),
      found.taught.length > 0 && [
        h("h3", "It led to"),
        found.taught.map((learning) => h("p", titleLink(learning.path, learning.title))),
      ],
    ),
    card("Timeline", h("ol.timeline", found.events.map(step))),
  ];
}

views.episodes = {
  title: "Episodes",
  icon: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 7v5l3 2",
  asked: { words: "", limit: 50 },
  async draw(subject) {
    const { episodes, more } = await get("episodes", this.asked);
    const ask = (change) => {
      Object.assign(this.asked, change);
      return show();
    };
    const filter = h("input", {
      id: "filter",
      type: "search",
      value: this.asked.words,
      placeholder: "Filter by task or agent",
      "aria-label": "Filter",
      onchange: (event) => ask({ words: event.target.value, limit: 50 }),
    });
    const frame = (content) => page("Episodes", "What agents did, step by step.", filter, content);
    if (!episodes.length) {
      const advice = this.asked.words
        ? "No task or agent has these words."
        : "Hooks record them after `dhee install`. For the past, run `dhee import claude-code` or `dhee import codex`.";
      return frame(card("", empty("No episodes", advice)));
    }
    const chosen = pick(episodes, subject);
    const row = (episode) => line(episode.title, outcome(episode), episode.project, ago(episode.at));
    const below = more && button("Show more", () => ask({ limit: this.asked.limit + 200 }), { kind: "quiet" });
    return frame(split("episodes", episodes, chosen, row, await episodeDetail(chosen.id), below));
  },
};
