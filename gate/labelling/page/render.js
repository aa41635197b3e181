// Data to elements. Other people's text only ever becomes text nodes.

export function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) made.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child) made.append(child);
  return made;
}

const sentences = (text) => text.split(/(?<=[.!?] |[。！？\n])/);

// `others` holds the other answer's sentences, if there is another answer.
function block({ kind, title, text }, others) {
  const marked = (part) => (others.has(part.trim()) ? part : element("mark", {}, part));
  return element("div", { class: `block ${kind}` },
    title && element("h3", {}, title),
    element("div", { class: "text" }, others && text ? sentences(text).map(marked) : text));
}

export function taskView({ given, answers }, folded) {
  const sets = answers.map(({ blocks }) =>
    new Set(blocks.flatMap(({ text }) => sentences(text).map((part) => part.trim()))));
  return [
    ...given.map(({ title, blocks }) =>
      element("details", { class: "card", "data-title": title, open: folded.has(title) ? undefined : "" },
        element("summary", {}, title), blocks.map((each) => block(each)))),
    element("div", { class: "answers" }, answers.map(({ title, blocks }, side) =>
      element("section", { class: "card answer" },
        element("h2", {}, title), blocks.map((each) => block(each, sets[1 - side]))))),
  ];
}

const CHOICES = {
  A: ["A is better", "A", "1"], tie: ["Tie", "T", "3"], B: ["B is better", "B", "2"],
  pass: ["Pass", "P", "1"], fail: ["Fail", "F", "2"],
};

const choicesFor = (subject) => (subject === "winner" ? ["A", "tie", "B"] : ["pass", "fail"]);

export const choiceOf = (subject, key) =>
  choicesFor(subject).find((choice) => CHOICES[choice].slice(1).includes(key.toUpperCase()));

export function ballot(subject, chosen, withKeys) {
  return choicesFor(subject).map((choice) => {
    const [words, key] = CHOICES[choice];
    return element("button",
      { "data-subject": subject, "data-choice": choice, "aria-pressed": choice === chosen },
      `${words} `, withKeys && element("kbd", {}, key));
  });
}

// A rubric's lines are wrapped for an editor, not for this column.
const unwrapped = (text) => text?.replace(/\n *(?=[a-z])/g, " ");

export function rubricView(rubric, votes, marked) {
  const pair = "winner" in votes;
  const anchor = (kind, words, text) =>
    text && element("p", { class: kind }, element("b", {}, `${words} `), unwrapped(text));
  const criteria = rubric.criteria.filter(({ id }) => pair || id in votes).map((each) =>
    element("section", { class: "criterion", "aria-current": each.id === marked ? "true" : undefined },
      element("h3", {}, each.question),
      anchor("pass", "Pass", each.pass), anchor("fail", "Fail", each.fail),
      anchor("", "Skip", each.uncertain),
      !pair && ballot(each.id, votes[each.id], false)));
  const note = (title, text) => (text ? [element("h2", {}, title), element("p", {}, text)] : []);
  return [
    ...note("Picking the winner", pair && unwrapped(rubric.winner)),
    element("h2", {}, "Criteria"), ...criteria,
    ...note("Guidance", unwrapped(rubric.guidance)),
    ...note("As for the judge", rubric.rules),
    ...rubric.examples.flatMap((text, place) => note(`Example ${place + 1}`, text)),
  ];
}
