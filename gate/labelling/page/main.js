// Moving through the items, and saving votes.

import { ballot, choiceOf, element, rubricView, taskView } from "./render.js";

const $ = (id) => document.getElementById(id);
const token = location.hash.slice(1); // a fragment is sent to no server and in no referrer

let session; // its `votes` has, for each item, this person's choice or null by subject
let at = null; // the item in view, or null for the closing screen
let marked = null; // the subject that the keys vote on
let busy = true; // between items, where a key would vote on something unseen
let saving = Promise.resolve();
let unsaved = 0;
const history = [];
const views = new Map();
const folded = new Set();

async function api(path, body) {
  let response;
  try {
    response = await fetch(`api/${path}`, {
      method: body ? "POST" : "GET",
      headers: { "X-Gate-Token": token, "Content-Type": "application/json" },
      body: body && JSON.stringify(body),
    });
  } catch {
    throw new Error("The command has stopped. Run it again and open the new address.");
  }
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

function complain(message) {
  $("problem").textContent = message;
  $("problem").hidden = !message;
}

const openSubject = (item) => Object.keys(session.votes[item]).find((id) => !session.votes[item][id]);
const openItems = () => [...session.votes.keys()].filter(openSubject);
const nextOpen = (after) => openItems().find((item) => item > after) ?? null;

async function view(item) {
  if (!views.has(item)) views.set(item, await api(`items/${item}`));
  return views.get(item);
}

async function go(item, subject) {
  busy = true;
  try {
    const content = item === null ? null : await view(item);
    at = item;
    $("task").replaceChildren(...(content ? [heading(), ...taskView(content, folded)] : [closing()]));
    $("task").dataset.item = item ?? "";
    $("task").scrollTop = 0;
    $("task").focus();
    marked = content && (subject ?? openSubject(item) ?? Object.keys(session.votes[item])[0]);
    refresh();
    // Fetched ahead. If that fails, it fails again in view when the item is needed.
    if (content && nextOpen(item) !== null) view(nextOpen(item)).catch(() => {});
  } catch (error) {
    complain(error.message);
  }
  busy = false;
}

function heading() {
  const ask = "winner" in session.votes[at] ? "Which answer is better?" : "Does this answer meet each criterion?";
  return element("p", { class: "place" }, element("b", {}, ask), ` Item ${at + 1} of ${session.votes.length}`);
}

function closing() {
  const left = openItems().length;
  return element("div", { class: "end" },
    element("h2", {}, left ? `${left} left to label` : "All done"),
    element("p", {}, "Your votes are saved. Finish to see the next step."),
    left && element("button", { "data-action": "skip" }, "Go to the first of them ", element("kbd", {}, "S")),
    element("button", { "data-action": "finish" }, "Finish"));
}

function refresh() {
  const total = session.votes.length;
  const done = total - openItems().length;
  Object.assign($("progress"), { max: total, value: done });
  $("count").textContent = `${done} of ${total} done`;
  $("undo").disabled = !history.length;
  $("back").disabled = at === 0;
  $("skip").disabled = at === null;
  $("differences").disabled = marked !== "winner";
  const votes = session.votes[at];
  const question = marked && marked !== "winner" && element("b", {}, marked);
  $("ballot").replaceChildren(...(votes ? [question || "", ...ballot(marked, votes[marked], true)] : []));
  $("rubric").replaceChildren(...(votes ? rubricView(session.rubric, votes, marked) : []));
  $("rubric").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
}

// Votes show at once and are sent in order, so that quick keys on one item are never dropped.
// Resolves to whether this one was saved.
function save(item, subject, choice) {
  const before = session.votes[item][subject];
  session.votes[item][subject] = choice;
  unsaved += 1;
  $("saved").textContent = "Saving…";
  saving = saving.then(async () => {
    try {
      await api("votes", { item, subject, choice });
      return true;
    } catch (error) {
      session.votes[item][subject] = before;
      complain(`Not saved. ${error.message}`);
      return false;
    } finally {
      unsaved -= 1;
      if (!unsaved) $("saved").textContent = $("problem").hidden ? "Saved" : "Not saved";
    }
  });
  return saving;
}

async function vote(subject, choice) {
  const item = at;
  const step = { item, subject, before: session.votes[item][subject] };
  complain("");
  history.push(step);
  const saved = save(item, subject, choice);
  const subjects = Object.keys(session.votes[item]);
  // Someone who changes a vote goes on to the next criterion, whether it has a vote or not.
  const following = subjects.slice(subjects.indexOf(subject) + 1)
    .find((id) => step.before || !session.votes[item][id]) ?? openSubject(item);
  marked = following ?? subject;
  busy = !following;
  refresh();
  if (!(await saved)) {
    history.splice(history.indexOf(step), 1);
    await go(item);
  } else if (!following) {
    await go(openSubject(item) ? item : nextOpen(item));
  }
}

function mark(step) {
  const subjects = Object.keys(session.votes[at] ?? {});
  marked = subjects[subjects.indexOf(marked) + step] ?? marked;
  refresh();
}

const actions = {
  skip: () => go(nextOpen(at ?? -1)),
  back: () => at !== 0 && go((at ?? session.votes.length) - 1),
  forward: () => at !== null && go(at + 1 < session.votes.length ? at + 1 : null),
  down: () => mark(1),
  up: () => mark(-1),
  help: () => $("help").showModal(),
  differences() {
    $("differences").setAttribute("aria-pressed", $("task").classList.toggle("differences"));
  },
  async undo() {
    busy = true;
    await saving;
    const step = history.at(-1);
    complain("");
    if (step && (await save(step.item, step.subject, step.before))) {
      history.pop();
      await go(step.item, step.subject);
    }
    busy = false;
  },
  async finish() {
    try {
      const { next } = await api("finish", {});
      busy = true;
      $("controls").hidden = true;
      $("task").replaceChildren(element("div", { class: "end" },
        element("h2", {}, "You can close this tab"), element("p", {}, next)));
    } catch (error) {
      complain(error.message);
    }
  },
};

const KEYS = {
  s: "skip", u: "undo", d: "differences", j: "down", k: "up", "?": "help",
  arrowleft: "back", arrowright: "forward",
};

addEventListener("keydown", (event) => {
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  // A held key would vote on every item that follows.
  if (busy || modified || event.repeat || $("help").open) return;
  const key = event.key.toLowerCase();
  const choice = marked && choiceOf(marked, key);
  if (choice) vote(marked, choice);
  else if (Object.hasOwn(KEYS, key)) actions[KEYS[key]]();
  else return;
  event.preventDefault();
});

addEventListener("click", (event) => {
  const { action, subject, choice } = event.target.closest("button")?.dataset ?? {};
  // The second half of a double click would land on the next item.
  if (busy || (choice && event.detail > 1)) return;
  if (choice) vote(subject, choice);
  else if (action) actions[action]();
});

$("task").addEventListener("toggle", ({ target }) => {
  folded[target.open ? "delete" : "add"](target.dataset.title);
}, true);
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
addEventListener("hashchange", () => location.reload());

try {
  session = await api("session");
  document.title = $("title").textContent = `${session.name}: ${session.job}`;
  $("who").textContent = `as ${session.annotator}`;
  await go(nextOpen(-1));
} catch (error) {
  complain(error.message);
}
