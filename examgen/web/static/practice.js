// Checks without a reload and reveals a solution by steps. Both outlast a reload.

import { ask, boxesOf, edits, noteOf, readWhileTyping, setValues, typed, whileWaiting } from "./answers.js";
import { record, recordHelp } from "./progress.js";
import { keep, recall } from "./storage.js";

const form = document.querySelector("form[data-practice]");
const sheet = form.dataset.draft;
const sections = [...form.querySelectorAll("[data-problem]")];
const scores = [...form.querySelectorAll("[role=status]")];
const read = readWhileTyping(form);
// The ids of the parts and scores whose verdicts still hold, and the steps shown by problem.
const state = { values: {}, judged: [], scored: [], steps: {}, ...recall(sheet) };
const save = (change) => keep(sheet, Object.assign(state, change, { values: typed(form) }));

const sectionOf = (element) => element.closest("[data-problem]");
const boxesIn = (section) => boxesOf(form).filter((box) => sectionOf(box) === section);

// A verdict is shown only if no answer of its problem was edited while the server was replying.
async function judge(problem, wanted) {
  const sent = typed(form);
  const holds = (section) => {
    const now = typed(form);
    return (section ? boxesIn(section) : boxesOf(form)).every(({ name }) => now[name] === sent[name]);
  };
  let held;
  const applies = (box) => (held ??= sections.filter(holds)).includes(sectionOf(box));
  const reply = await ask(form, form.action, (box) => applies(box) && wanted(box.dataset.part), {
    problem,
  });
  for (const score of scores.filter((score) => holds(sectionOf(score)) && wanted(score.id))) {
    score.innerHTML = reply.scores[score.id.replace("score-", "")] ?? score.innerHTML;
  }
  return reply;
}

function saveVerdicts() {
  const judged = boxesOf(form).filter((box) => noteOf(box).querySelector(".verdict"));
  save({
    judged: judged.map((box) => box.dataset.part),
    scored: scores.filter((score) => score.textContent).map((score) => score.id),
  });
}

async function check(event) {
  event.preventDefault();
  // Enter in a box submits through the form's first button, whichever problem the box is in.
  const source = document.activeElement.matches("input") ? document.activeElement : event.submitter;
  const card = source?.closest(".card") ?? sections[0];
  const button = card.querySelector("button.primary");
  if (button.ariaBusy) return;
  const reply = await whileWaiting(button, form.dataset.waiting, () =>
    judge(card.dataset.problem ?? "", () => true),
  ).catch(() => null);
  for (const banner of form.querySelectorAll("[data-offline]")) banner.hidden = Boolean(reply);
  card.querySelector(reply ? "[role=status]" : "[data-offline]").scrollIntoView({ block: "nearest" });
  if (!reply) return;
  saveVerdicts();
  for (const attempt of reply.progress.filter(({ tried }) => tried)) record(sheet, attempt);
}

// Later answers may rest on this one, and so may any that only followed from another.
function withdrawVerdicts({ target }) {
  const boxes = boxesIn(sectionOf(target));
  const edited = boxes.findIndex((box) => box.name === target.name);
  for (const [index, note] of boxes.map(noteOf).entries()) {
    if (note.querySelector(index >= edited ? ".verdict" : ".follow_through")) note.replaceChildren();
  }
  sectionOf(target).querySelector("[role=status]").replaceChildren();
  document.getElementById("score-total")?.replaceChildren();
  saveVerdicts();
}

function noteHelp({ target }) {
  if (!target.closest("[data-help], [data-reveal] button")) return;
  for (const section of sectionOf(target) ? [sectionOf(target)] : sections) {
    recordHelp(sheet, section.dataset.problem);
  }
}

function revealBySteps(section) {
  const details = section.querySelector(".solution details");
  const buttons = section.querySelector("[data-reveal]");
  const steps = [...details.querySelectorAll(".step")];
  const shown = () => state.steps[section.dataset.problem] ?? 0;
  const show = () => {
    steps.forEach((step, index) => (step.hidden = index >= shown()));
    buttons.hidden = shown() >= steps.length;
  };
  details.classList.add("stepped");
  details.ariaLive = "polite";
  details.open = true;
  show();
  buttons.addEventListener("click", ({ target }) => {
    if (!target.value) return;
    const first = steps[shown()];
    state.steps[section.dataset.problem] = target.value === "all" ? steps.length : shown() + 1;
    save();
    show();
    if (!buttons.hidden) return buttons.scrollIntoView({ block: "nearest" });
    first.tabIndex = -1;
    first.focus();
  });
}

// Only a secure page may write to the clipboard. Any other shows the link, ready to be copied.
async function copyLink(event) {
  event.preventDefault();
  const link = event.currentTarget;
  try {
    await navigator.clipboard.writeText(link.href);
    link.textContent = link.dataset.copy;
  } catch {
    const box = document.querySelector("#link input");
    box.parentElement.hidden = false;
    box.value = link.href;
    box.focus();
    box.select();
  }
}

const typedEarly = edits(form);
setValues(form, { ...state.values, ...typedEarly });
if (Object.keys(typedEarly).length) save({ judged: [], scored: [] });
sections.forEach(revealBySteps);
form.addEventListener("submit", check);
form.addEventListener("input", withdrawVerdicts);
// Safari does not focus a clicked button, which would leave the last box as the source.
form.addEventListener("pointerup", ({ target }) => target.closest("button")?.focus());
document.querySelector("[data-copy]").addEventListener("click", copyLink);
// A link also opens by the middle button and from its menu.
for (const way of ["click", "auxclick", "contextmenu"]) document.addEventListener(way, noteHelp);

if (state.judged.length || state.scored.length) {
  const earlier = new Set([...state.judged, ...state.scored]);
  judge("", (id) => earlier.has(id)).then(read, () => {});
} else if (Object.values(state.values).some(Boolean)) read();
