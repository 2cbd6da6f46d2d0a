function crumbs(path) {
  const names = path.split("/").filter(Boolean);
  return h(
    "p.crumbs",
    pathLink("/", "dhee"),
    names.map((name, index) => [" / ", pathLink(`/${names.slice(0, index + 1).join("/")}`, name)]),
  );
}

views.files = {
  title: "Files",
  icon: "M3 6h6l2 2h10v11H3z",
  async draw(path) {
    const isLost = !state.project && /^\/repo(\/|$)/.test(path);
    const found = isLost ? { path } : await get("browse", { path: path || "/" });
    const frame = (...content) =>
      page("Files", "The same tree as the mount and the shell.", null, crumbs(found.path), content);
    if (isLost) return frame(card("", empty("Choose a project", "`/repo` leads to the one in the menu at the top.")));
    if (!found.entries) {
      const text = found.text
        ? h("pre", found.text)
        : h("p.muted", found.text === null ? "This file is not text." : "Nothing is here now.");
      return frame(
        h(
          ".columns.wide-first",
          card("", text, found.is_cut && h("p.muted", "Only its start is shown.")),
          found.why && card("Why", evidence(found.why)),
        ),
      );
    }
    const row = (entry) => [
      pathLink(entry.path, entry.name + (entry.is_dir ? "/" : "")),
      h("span.muted", entry.is_link ? "link" : entry.is_dir ? "" : count(entry.size, "byte")),
    ];
    const nothing = empty(
      "This folder lists nothing",
      /^\/(search|context|why|history)\b/.test(found.path)
        ? "It only answers look-ups."
        : "It fills as you and your agents work.",
    );
    return frame(
      card(
        "",
        found.entries.length ? table(null, found.entries.map(row)) : nothing,
        found.more > 0 && h("p.muted", `and ${number(found.more)} more`),
      ),
    );
  },
};
