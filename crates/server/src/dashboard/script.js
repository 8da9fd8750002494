// Fetches what the server has drawn. All HTML comes from the code that draws reports, which
// escapes users' text; everything else is set as text.
"use strict";

const REFRESH_MS = 2000;
const PATIENCE_MS = 10000;
const find = (selector) => document.querySelector(selector);
const server = new URL(".", location.href).href.replace(/\/$/, "");
const LEVELS = { bad: "failing", watch: "to look at", unknown: "not judged yet", good: "healthy" };
let models = [];
let timer;
let round = 0;

class Refused extends Error {}

async function get(path) {
  const token = sessionStorage.getItem("token");
  const response = await fetch(`${server}/dashboard/${path}`, {
    headers: token ? { authorization: `Bearer ${token}` } : {},
    signal: AbortSignal.timeout(PATIENCE_MS),
  });
  find("#login").hidden = response.status !== 401;
  if (response.status === 401) {
    throw new Refused(token ? "That token is wrong." : "This server needs its token.");
  }
  if ([400, 404].includes(response.status) && path !== "models") return null;
  const body = await response.json();
  if (!response.ok) throw new Refused(`The server says: ${body.error}.`);
  return body;
}

function element(tag, text = "") {
  return Object.assign(document.createElement(tag), { textContent: text });
}

function isInUse(node) {
  const selection = getSelection();
  return (
    (!selection.isCollapsed && selection.containsNode(node, true)) ||
    node.querySelector(":focus-visible:not(h2), .spot:hover") !== null
  );
}

// Gives `parent` a child for each of `items`, which are a key and a text to make it from. A child is
// left alone if it has not changed, or while the reader points at it, selects in it or has it focused.
function patch(parent, items, make) {
  const old = new Map([...parent.children].map((child) => [child.dataset.key, child]));
  const children = items.map(([key, source]) => {
    const before = old.get(key);
    if (before && (before.source === source || isInUse(before))) return before;
    const child = Object.assign(make(key, source), { source });
    child.dataset.key = key;
    return Object.assign(child, { replaces: before });
  });
  const places = new Map(children.map((child) => [child, stateOf(child.replaces)]));
  for (const child of old.values()) if (!places.has(child)) child.remove();
  children.forEach((child, index) => {
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
    if (child.replaces) restore(child, places.get(child));
    delete child.replaces;
  });
}

const stateful = (node) => [...(node?.querySelectorAll("details, .scroll") ?? [])];
const stateOf = (node) => stateful(node).map(({ open, scrollLeft }) => ({ open, scrollLeft }));
const restore = (node, state) => stateful(node).forEach((own, at) => Object.assign(own, state[at]));

function showView(view) {
  for (const id of ["empty", "models", "missing", "model"]) find(`#${id}`).hidden = id !== view;
}

function showModels() {
  const words = find("#models input").value.trim().toLowerCase();
  const matches = ({ name, health }) =>
    `${name} ${health.headline} ${LEVELS[health.level]}`.toLowerCase().includes(words);
  const chosen = models.filter(matches);
  const counts = Object.entries(LEVELS)
    .map(([level, name]) => [models.filter(({ health }) => health.level === level).length, name])
    .filter(([count]) => count > 0);
  const all = `${models.length} model${models.length === 1 ? "" : "s"}`;
  find("#count").textContent =
    `${words ? `${chosen.length} of ` : ""}${all}: ${counts.map((own) => own.join(" ")).join(", ")}`;
  const lines = chosen.map((model) => [model.name, JSON.stringify(model)]);
  patch(find("#models tbody"), lines, (name, source) => {
    const { health, figures } = JSON.parse(source);
    const row = Object.assign(element("tr"), { className: health.level, title: health.reason.replaceAll("`", "") });
    row.append(...["", health.headline, ...figures].map((text) => element("td", text)));
    row.cells[0].append(Object.assign(element("a", name), { href: `#${name}` }));
    return row;
  });
  showView(models.length > 0 ? "models" : "empty");
}

function showModel(name, sections) {
  if (find("#parts").dataset.model !== name) find("#parts").replaceChildren();
  find("#parts").dataset.model = name;
  const keyed = sections.map(([heading, html], index) => [heading || `${index}`, html]);
  const headings = sections.map(([heading]) => heading).filter(Boolean);
  patch(find("#parts"), keyed, (key, html) => {
    const section = Object.assign(element("section"), { innerHTML: html });
    if (headings.includes(key)) section.prepend(Object.assign(element("h2", key), { tabIndex: -1 }));
    return section;
  });
  const goTo = (heading) => {
    const section = [...find("#parts").children].find((own) => own.dataset.key === heading);
    section.scrollIntoView();
    section.firstChild.focus({ preventScroll: true });
  };
  patch(
    find("#model nav"),
    headings.map((heading) => [heading, heading]),
    (heading) => Object.assign(element("button", heading), { onclick: () => goTo(heading) }),
  );
  showView("model");
}

async function refresh() {
  clearTimeout(timer);
  const own = ++round;
  const name = location.hash.slice(1);
  let trouble = "";
  try {
    const answer = await get(name ? `models/${encodeURIComponent(name)}` : "models");
    if (own !== round) return;
    find("#name").textContent = name && `/ ${name}`;
    document.title = name ? `${name} - driftline` : "driftline";
    if (!name) {
      models = answer;
      showModels();
    } else if (answer) showModel(name, answer);
    else showView("missing");
    find("#pulse").textContent = `updated ${new Date().toLocaleTimeString()}`;
  } catch (error) {
    trouble =
      error instanceof Refused
        ? error.message
        : "The server does not answer, so what is shown is out of date. Trying again.";
  }
  if (own !== round) return;
  Object.assign(find("#trouble"), { textContent: trouble, hidden: !trouble });
  document.body.classList.toggle("stale", Boolean(trouble));
  timer = setTimeout(refresh, REFRESH_MS);
}

function writeCommands() {
  const hasToken = sessionStorage.getItem("token");
  const curl = hasToken ? 'curl -H "Authorization: Bearer $DRIFTLINE_TOKEN"' : "curl";
  const words = { CURL: curl, MODEL: `${server}/v1/models/shop`, SERVER: server };
  for (const block of document.querySelectorAll("#empty pre")) {
    block.dataset.template ??= block.textContent;
    block.textContent = block.dataset.template.replace(/CURL|MODEL|SERVER/g, (word) => words[word]);
  }
}

find("#login").addEventListener("submit", (event) => {
  event.preventDefault();
  sessionStorage.setItem("token", event.target.token.value.replace(/[^!-~]/g, ""));
  writeCommands();
  refresh();
});
find("#models input").addEventListener("input", showModels);
addEventListener("hashchange", refresh);
writeCommands();
refresh();
