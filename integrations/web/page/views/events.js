views.events = {
  title: "Live events",
  icon: "M3 12h4l3-7 4 14 3-7h4",
  live: true,
  async draw() {
    const { events } = await get("events");
    const nothing = empty(
      "Nothing has happened yet",
      'Leave this open and run `dhee remember "a fact"`, or start an agent.',
    );
    return page(
      "Live events",
      "Writes, digests and agents' tool calls, as they happen.",
      h("span.facts.live", h("span.dot.good"), "Live"),
      card("", events.length ? happenings(events) : nothing),
    );
  },
};
