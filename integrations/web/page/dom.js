// Elements and requests. Text enters the page only as text nodes and attributes, so nothing stored is ever markup.
// The server joins the page's scripts into one module: this file, parts.js, the views, and app.js.

const token = new URLSearchParams(location.search).get("token");
const views = {};
const state = { project: sessionStorage.getItem("project") ?? "", keys: {}, pulse: { projects: [] } };

function fill(element, classes, content) {
  if (classes.length) element.setAttribute("class", classes.join(" "));
  for (const part of content.flat(Infinity)) {
    if (part === null || part === undefined || part === false || part === "") continue;
    if (part instanceof Node || typeof part !== "object") element.append(part);
    else {
      for (const [name, value] of Object.entries(part)) {
        if (name.startsWith("on")) element.addEventListener(name.slice(2), attempt(value));
        else if (name === "style") Object.assign(element.style, value);
        else if (value !== false && value !== null && value !== undefined) element.setAttribute(name, value);
      }
    }
  }
  return element;
}

// h("a.row.active", {href}, "text", children...)
function h(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElement(tag || "div"), classes, content);
}

function svg(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, content);
}

async function request(method, name, fields) {
  const all = { project: state.project, ...fields };
  const url = method === "GET" ? `/api/${name}?${new URLSearchParams(all)}` : `/api/${name}`;
  const body = method === "GET" ? undefined : JSON.stringify(all);
  const response = await fetch(url, { method, body, headers: { authorization: `Bearer ${token}` } }).catch(() => {
    throw new Error("The dashboard has stopped. Run `dhee ui` again, and open the new address.");
  });
  const result = await response.json();
  if (!response.ok) throw new Error(result.error);
  return result;
}

const get = (name, fields = {}) => request("GET", name, fields);
const post = (name, fields = {}) => request("POST", name, fields);
const verb = (name, ...words) => post("verb", { name, words });
const link = (view, subject) => (subject ? `#${view}/${encodeURIComponent(subject)}` : `#${view}`);

function attempt(work) {
  return async (...given) => {
    try {
      await work(...given);
    } catch (error) {
      toast(error.message, { failed: true });
    }
  };
}

function toast(text, { failed = false, undo = null } = {}) {
  const takeBack = async () => {
    await undo();
    toast("Taken back");
    await show();
  };
  const note = h(
    failed ? ".note.failed" : ".note",
    h("span.passage", text),
    undo && h("button", { onclick: takeBack }, "Undo"),
  );
  document.querySelector("#toast").replaceChildren(note);
  setTimeout(() => note.remove(), Math.max(failed ? 12000 : 7000, 80 * text.length));
}
