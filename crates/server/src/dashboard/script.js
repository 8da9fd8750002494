// Fetches what the server has drawn. All HTML comes from the code that draws reports, which
// escapes users' text; everything else is set as text.
"use strict";

const REFRESH_MS = 2000;
const PATIENCE_MS = 10000;
const find = (selector) => document.querySelector(selector);
const server = new URL(".", location.href).href.replace(/\/$/, "");
const shown = new Map();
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
  const body = await response.json();
  if (!response.ok) throw new Refused(`The server says: ${body.error}.`);
  return body;
}

function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

// Leaves alone what has not changed, and keeps the reader's place in wide tables.
function show(selector, html) {
  if (shown.get(selector) === html) return;
  shown.set(selector, html);
  const tables = () => [...find(selector).querySelectorAll(".scroll")];
  const places = tables().map((table) => table.scrollLeft);
  find(selector).innerHTML = html;
  tables().forEach((table, index) => (table.scrollLeft = places[index] ?? 0));
}

function showModels(html) {
  show("#models", html);
  const rows = [...document.querySelectorAll("#models tbody tr")];
  const names = rows.map((row) => row.cells[0].textContent);
  const chosen = names.find((name) => `#${name}` === location.hash) ?? names[0];
  rows.forEach((row, index) => {
    row.classList.toggle("chosen", names[index] === chosen);
    if (row.querySelector("a")) return;
    const link = Object.assign(element("a", names[index]), { href: `#${names[index]}` });
    row.cells[0].replaceChildren(link);
  });
  find("#empty").hidden = rows.length > 0;
  find("#models").hidden = rows.length === 0;
  if (find("#model h2").textContent !== chosen) find("#model").hidden = true;
  return chosen;
}

function showModel(name, { tiles, body }) {
  find("#model h2").textContent = name;
  find("#tiles").replaceChildren(
    ...tiles.map(([caption, figure]) => {
      const tile = element("div", caption);
      tile.prepend(element("strong", figure));
      return tile;
    }),
  );
  show("#report", body);
  find("#model").hidden = false;
}

async function refresh() {
  clearTimeout(timer);
  const own = ++round;
  let trouble = "";
  try {
    const name = showModels(await get("models"));
    const view = name && (await get(`models/${name}/${find("header").clientWidth}`));
    if (view && own === round) showModel(name, view);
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
addEventListener("hashchange", refresh);
writeCommands();
refresh();
