function lineageGraph({ nodes, edges }) {
  const [boxWidth, boxHeight, gapX, gapY] = [250, 46, 70, 12];
  const columns = [...new Set(nodes.map((node) => node.column))]
    .sort((a, b) => a - b)
    .map((column) => nodes.filter((node) => node.column === column));
  const height = Math.max(...columns.map((column) => column.length)) * (boxHeight + gapY);
  const width = columns.length * (boxWidth + gapX) - gapX + 2;
  const places = {};
  columns.forEach((column, x) => {
    const top = (height - column.length * (boxHeight + gapY) + gapY) / 2;
    column.forEach((node, y) => (places[node.id] = [1 + x * (boxWidth + gapX), top + y * (boxHeight + gapY)]));
  });
  const curve = (edge) => {
    const [[x1, y1], [x2, y2]] = [places[edge.from], places[edge.to]];
    const [from, to, middle] = [x1 + boxWidth, x2, boxHeight / 2];
    const d = `M${from} ${y1 + middle}C${from + gapX / 2} ${y1 + middle} ${to - gapX / 2} ${y2 + middle} ${to} ${y2 + middle}m-6 -4l6 4l-6 4`;
    return svg(edge.relation === "derived from" ? "path" : "path.dashed", { d }, svg("title", edge.relation));
  };
  const box = (node) =>
    svg(
      node.column ? "a" : "a.own",
      { href: node.path && link("files", node.path), transform: `translate(${places[node.id]})` },
      svg("title", node.title),
      svg("rect", { width: boxWidth, height: boxHeight, rx: 8 }),
      svg("text.muted", { x: 12, y: 18 }, node.kind),
      svg("text", { x: 12, y: 35 }, clipped(node.title.replaceAll("`", ""), 34)),
    );
  return svg(
    "svg.graph",
    { viewBox: `0 0 ${width} ${height}`, "aria-label": "Lineage", style: { maxWidth: `${width}px` } },
    edges.map(curve),
    nodes.map(box),
  );
}

async function skillDetail(uid) {
  const found = await get("skill", { uid });
  const act =
    (told, name, ...words) =>
    async () => {
      const { path } = await verb(name, uid, ...words);
      toast(`${told}: ${path}`, { undo: name === "archive" && (() => verb("undo", path)) });
      await show();
    };
  const change =
    found.state === "promoted"
      ? button("Archive", act("Archived", "archive"))
      : h(
          "a.button",
          { href: found.state === "candidate" ? link("review", uid) : link("files", found.path) },
          found.state === "candidate" ? "Review" : "Open",
        );
  return [
    card(
      prose(found.title),
      learningFacts(found),
      h(
        ".tools",
        button("It helped", act("Counted as a good trial", "feedback", "good")),
        button("It misled", act("Counted as a bad trial", "feedback", "bad")),
        change,
      ),
    ),
    card(
      "Lineage",
      found.lineage.edges.length
        ? lineageGraph(found.lineage)
        : h("p.muted", "It was written directly, and nothing has been made from it."),
    ),
    card(h("span.path", found.path), h("pre", found.text)),
    card("Evidence", evidence(found.why)),
  ];
}

views.skills = {
  title: "Skills",
  icon: "M13 3L5 13h6l-1 8 8-10h-6z",
  async draw(subject) {
    const { learnings } = await get("skills");
    const items = [
      ...learnings.filter((one) => one.kind === "skill"),
      ...learnings.filter((one) => one.kind !== "skill"),
    ];
    const frame = (content) =>
      page(
        "Skills and lessons",
        "How often each works, as a 90% credible interval. The tick is the bar for promotion.",
        button("Sleep now", sleepNow),
        content,
      );
    if (!items.length)
      return frame(
        card(
          "",
          empty(
            "Nothing has been learnt yet",
            "Sleep finds skills in episodes, and `dhee skill import FOLDER` takes in your own.",
          ),
        ),
      );
    const chosen = pick(items, subject);
    const row = (item) => [
      line(item.title, badge(item.state), item.kind, item.project ?? "global"),
      h(".facts", interval(item.fitness)),
    ];
    return frame(split("skills", items, chosen, row, await skillDetail(chosen.id)));
  },
};
