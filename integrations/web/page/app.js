// The frame: which view is shown, the keyboard, and following the store.

const order = [
  "overview",
  "review",
  "search",
  "episodes",
  "skills",
  "router",
  "conflicts",
  "events",
  "files",
  "providers",
];
const main = document.querySelector("main");
const chooser = document.querySelector("#project");
let turn = 0;

function current() {
  const [name, subject = ""] = location.hash.slice(1).split("/");
  return order.includes(name) ? [name, decodeURIComponent(subject)] : ["overview", ""];
}

function drawFrame() {
  const { projects, version, ...waiting } = state.pulse;
  const items = order.map((name) =>
    h(
      "a",
      { href: link(name), "aria-current": name === current()[0] && "page" },
      svg("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: views[name].icon })),
      views[name].title,
      waiting[name] > 0 && h("span.count", number(waiting[name])),
    ),
  );
  const nav = document.querySelector("nav");
  nav.replaceChildren(...items);
  nav.scrollLeft = nav.querySelector("[aria-current]").offsetLeft - nav.offsetLeft - nav.clientWidth / 3;
  document.body.classList.toggle("offline", version === null);
  if ([...chooser.options].map((option) => option.value).join("/") !== ["", ...projects].join("/") || !chooser.length) {
    chooser.replaceChildren(
      h("option", { value: "" }, "All projects"),
      ...projects.map((name) => h("option", { value: name }, name)),
    );
    chooser.value = state.project;
  }
  document.querySelector("#status").textContent = version ? `Version ${version}` : "Not connected";
}

async function show() {
  const [name, subject] = current();
  const mine = ++turn;
  state.keys = {};
  state.busy = true;
  main.setAttribute("aria-busy", "true");
  drawFrame();
  const content = await views[name]
    .draw(subject)
    .catch((error) => page(views[name].title, "", null, card("", empty("That did not work", error.message))));
  if (mine !== turn) return;
  const stays = main.dataset.view === name;
  const [listAt, focused] = [stays ? main.querySelector(".list")?.scrollTop : 0, stays && document.activeElement.id];
  main.replaceChildren(...content.flat(Infinity).filter(Boolean));
  if (main.dataset.address !== location.hash) scrollTo(0, 0);
  Object.assign(main.dataset, { view: name, address: location.hash });
  main.removeAttribute("aria-busy");
  main.querySelector(".list")?.scrollTo(0, listAt);
  main.querySelector(".list [aria-current]")?.scrollIntoView({ block: "nearest" });
  const field = (focused && document.getElementById(focused)) || main.querySelector("[data-focus]");
  field?.focus();
  field?.setSelectionRange?.(field.value.length, field.value.length);
  document.title = `${views[name].title} · Dhee`;
  state.busy = false;
}

const isTyping = () => document.activeElement.matches("input, textarea, select");

async function follow() {
  const before = state.pulse;
  state.pulse =
    document.hidden && before.mark ? before : await get("pulse").catch(() => ({ ...before, version: null }));
  if (state.project && state.pulse.version && !state.pulse.projects.includes(state.project)) choose("");
  if (JSON.stringify(state.pulse) !== JSON.stringify(before)) drawFrame();
  // What someone is reading or deciding on is not redrawn under their eyes.
  const isLive = views[current()[0]].live || main.querySelector(":scope > .card > .empty");
  if (before.mark && state.pulse.mark !== before.mark && isLive && !state.busy && !isTyping()) await show();
  setTimeout(follow, 1500);
}

function choose(project) {
  state.project = chooser.value = project;
  sessionStorage.setItem("project", project);
  chooser.blur();
  show();
}

function toSearch() {
  if (current()[0] === "search") main.querySelector("#query").select();
  else location.hash = link("search");
}

function setTheme(theme) {
  document.documentElement.style.colorScheme = theme;
  document.documentElement.dataset.theme = theme;
}

const system = matchMedia("(prefers-color-scheme: dark)");
const followSystem = () => setTheme(localStorage.getItem("theme") || (system.matches ? "dark" : "light"));
system.addEventListener("change", followSystem);
document.querySelector("#theme").addEventListener("click", () => {
  localStorage.setItem("theme", document.documentElement.dataset.theme === "dark" ? "light" : "dark");
  followSystem();
});
chooser.addEventListener("change", () => choose(chooser.value));
addEventListener("hashchange", show);
addEventListener("keydown", (event) => {
  const key = event.key?.toLowerCase();
  const work = key === "/" ? toSearch : state.keys[key];
  const decides = !["j", "k"].includes(key);
  if (
    work &&
    !isTyping() &&
    !state.busy &&
    !(event.ctrlKey || event.metaKey || event.altKey || (event.repeat && decides))
  ) {
    event.preventDefault();
    attempt(work)();
  }
});
followSystem();
show();
follow();
