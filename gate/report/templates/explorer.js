// The list of cases. Entries are described in explorer.py. Their text only ever becomes text nodes.

const ROW_HEIGHT = 60; // as in page.css
const $ = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en");

const entries = [];
const selects = new Map();
let kind = null;
let shown = entries;
let selected = 0;

function readEntries() {
  for (const batch of document.querySelectorAll('script[type="application/json"]')) {
    entries.push(...JSON.parse(batch.textContent));
    batch.remove();
  }
}

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const child of children) if (child) element.append(child);
  return element;
}

const badge = ([words, tone]) => make("span", `badge ${tone}`, words);
const text = (content) => make("div", "text", content);

function fold(title, open, ...children) {
  return Object.assign(make("details", "", make("summary", "", title), ...children), { open });
}

function tally(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

// Filters

function addFilters() {
  const tones = new Map(entries.map((entry) => entry.badges[0]));
  for (const [words, count] of tally(entries.map((entry) => entry.badges[0][0]))) {
    const chip = make("button", `badge ${tones.get(words)}`, `${words} ${number(count)}`);
    chip.value = words;
    chip.onclick = () => {
      kind = kind === words ? null : words;
      filter();
    };
    $("chips").append(chip);
  }
  for (const name of Object.keys(entries[0].facets)) {
    const counts = tally(entries.flatMap((entry) => entry.facets[name]));
    if (!counts.size) continue;
    const select = make("select", "", new Option(`${name}: any`));
    select.ariaLabel = name;
    for (const value of [...counts.keys()].sort()) {
      select.append(new Option(`${name}: ${value} (${number(counts.get(value))})`, value));
    }
    select.onchange = () => filter();
    selects.set(name, select);
    $("facets").append(select);
  }
  for (const button of document.querySelectorAll("[data-facet]")) {
    const select = selects.get(button.dataset.facet);
    const value = JSON.parse(button.dataset.value);
    const index = [...(select?.options ?? [])].findLastIndex((option) => option.value === value);
    if (index < 1) {
      button.replaceWith(...button.childNodes);
      continue;
    }
    button.onclick = () => {
      clear();
      select.selectedIndex = index;
      filter();
      $("explorer").scrollIntoView();
      $("list").focus({ preventScroll: true });
    };
  }
}

function clear() {
  kind = null;
  $("search").value = "";
  for (const select of selects.values()) select.selectedIndex = 0;
}

function texts(entry) {
  return [
    entry.id,
    ...entry.facets.Tag,
    ...entry.fields.map((field) => field[1]),
    ...entry.sides.flatMap((side) => [side.text, ...side.trace.flatMap((step) => [step[1] ?? "", step[2]])]),
    ...entry.notes.flat().flatMap((note) => note.rows.map((row) => row[2])),
  ];
}

function filter(keep = null) {
  const query = $("search").value.trim();
  const pattern = new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i");
  const chosen = [...selects].filter(([, select]) => select.selectedIndex > 0);
  shown = entries.filter((entry) =>
    (kind === null || entry.badges[0][0] === kind)
    && chosen.every(([name, select]) => entry.facets[name].includes(select.value))
    && (!query || texts(entry).some((content) => pattern.test(content))));
  for (const chip of $("chips").children) chip.ariaPressed = chip.value === kind;
  for (const select of selects.values()) select.classList.toggle("set", select.selectedIndex > 0);
  $("reset").hidden = !query && kind === null && !chosen.length;
  $("matches").textContent = `${number(shown.length)} of ${number(entries.length)}`;
  $("rows").style.height = `${shown.length * ROW_HEIGHT}px`;
  choose(shown.indexOf(keep));
}

// The list draws only the rows in view.

function drawRows() {
  const first = Math.max(0, Math.floor($("list").scrollTop / ROW_HEIGHT) - 5);
  const count = Math.ceil($("list").clientHeight / ROW_HEIGHT) + 10;
  $("rows").replaceChildren(...shown.slice(first, first + count).map((entry, offset) => {
    const index = first + offset;
    const title = make("div", "", make("b", "", entry.id), ...entry.badges.slice(0, 2).map(badge));
    const row = make("div", "row", title, make("p", "", entry.fields[0][1].slice(0, 200)));
    Object.assign(row, {
      id: `row-${index}`,
      role: "option",
      ariaSelected: index === selected,
      ariaPosInSet: index + 1,
      ariaSetSize: shown.length,
      onclick: () => choose(index),
    });
    row.style.top = `${index * ROW_HEIGHT}px`;
    return row;
  }));
}

function choose(index) {
  selected = Math.max(0, Math.min(index, shown.length - 1));
  const list = $("list");
  const top = selected * ROW_HEIGHT;
  list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + ROW_HEIGHT - list.clientHeight));
  list.setAttribute("aria-activedescendant", shown.length ? `row-${selected}` : "");
  drawRows();
  drawDetail();
  $("detail").scrollTop = 0;
}

// The selected case

function drawDetail() {
  const entry = shown[selected];
  if (!entry) return $("detail").replaceChildren(make("p", "muted", "Nothing matches."));
  const { sides } = entry;
  const comparable = $("diff").checked && sides.length === 2 && !sides.some((side) => side.failed);
  const changes = comparable ? diff(sides[0].text, sides[1].text) : [];
  const tags = entry.facets.Tag.map((tag) => make("code", "", tag));
  $("detail").replaceChildren(
    make("div", "badges", make("h3", "", entry.id), ...entry.badges.map(badge), ...tags),
    ...entry.fields.map(([name, content], index) => fold(name, index === 0, text(content))),
    make("div", "pair", ...sides.map((side, index) => drawSide(side, changes[index], index ? "ins" : "del"))),
    ...entry.notes.map((notes) => make("div", "pair", ...notes.map(drawNote))),
  );
}

function drawSide(side, changes, mark) {
  const output = make("div", side.failed ? "text output loss" : "text output");
  for (const [piece, changed] of changes ?? [[side.text, false]]) {
    output.append(changed ? make(mark, "", piece) : piece);
  }
  const remarks = [side.model, side.failed && "the system failed", !side.text && "empty"].filter(Boolean);
  const title = make("h4", "", side.title, make("span", "muted", ...remarks.map((words) => ` · ${words}`)));
  const steps = side.trace.map(([stepKind, tool, content]) =>
    make("div", `step ${stepKind}`, make("h4", "", stepKind.replace("_", " "), tool && `: ${tool}`), text(content)));
  return make("section", "box", title, output, steps.length && fold(`Trace (${steps.length})`, true, ...steps));
}

function drawNote(note) {
  const rows = note.rows.map(([name, verdict, why]) =>
    make("div", "why", make("div", "badges", make("b", "", name), badge(verdict)), why && text(why)));
  return make("section", "box", make("h4", "", note.title), ...rows);
}

// Keys

function onListKey(event) {
  const page = Math.floor($("list").clientHeight / ROW_HEIGHT);
  const moves = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity };
  if (!(event.key in moves)) return;
  event.preventDefault();
  choose(selected + moves[event.key]);
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target === $("search")) {
    if (event.key === "Enter") $("list").focus();
    return;
  }
  if (event.target instanceof HTMLSelectElement) return;
  const step = (by) => () => {
    $("list").focus();
    choose(selected + by);
  };
  const action = { "/": () => $("search").focus(), j: step(1), k: step(-1), d: () => $("diff").click() }[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

readEntries();
filter();
$("matches").textContent = "Loading…";
document.addEventListener("DOMContentLoaded", () => {
  readEntries();
  addFilters();
  filter(shown[selected]);
  const total = Number($("explorer").dataset.total);
  $("held").textContent = `${number(entries.length)} of ${number(total)}`;
  $("partial").hidden = entries.length === total;
});
$("search").oninput = () => filter();
$("diff").onchange = drawDetail;
$("list").onscroll = window.onresize = drawRows;
$("list").onkeydown = onListKey;
$("reset").onclick = () => {
  clear();
  filter();
  $("search").focus();
};
document.onkeydown = onKey;
