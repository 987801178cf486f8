// Checks without a reload, reveals a solution by steps, and keeps a student's progress.

import { ask, fillIn } from "./answers.js";
import { keep, recall } from "./storage.js";

const MOST_ATTEMPTS = 2000;
const MOST_MISTAKES_SHOWN = 6;

const form = document.querySelector("form[data-practice]");
const language = document.documentElement.lang;
const progress = () => recall("progress") ?? { attempts: {}, sentences: {} };

// An attempt is one problem with one set of numbers, however often it is checked.
function update(problem, change) {
  const all = progress();
  const attempt = (all.attempts[`${form.dataset.draft}#${problem}`] ??= { mistakes: [] });
  change(attempt, all.sentences);
  all.attempts = Object.fromEntries(Object.entries(all.attempts).slice(-MOST_ATTEMPTS));
  keep("progress", all);
}

function record({ problem, topic, solved, mistakes }) {
  update(problem, (attempt, sentences) => {
    attempt.topic = topic;
    attempt.solved ||= solved && !attempt.helped;
    attempt.mistakes = [...new Set([...attempt.mistakes, ...Object.keys(mistakes)])];
    for (const [name, html] of Object.entries(mistakes)) (sentences[name] ??= {})[language] = html;
  });
}

function noteHelp(element) {
  const own = element.closest("[data-problem]");
  for (const section of own ? [own] : form.querySelectorAll("[data-problem]")) {
    update(section.dataset.problem, (attempt) => (attempt.helped = true));
  }
}

async function check(event) {
  event.preventDefault();
  // Enter in a box submits through the form's first button, whichever problem the box is in.
  const source = document.activeElement.matches("input") ? document.activeElement : event.submitter;
  const problem = source?.closest("[data-problem]")?.dataset.problem;
  const reply = await ask(form.action, { verdicts: true, problem }).catch(() => null);
  for (const banner of form.querySelectorAll("[data-offline]")) banner.hidden = Boolean(reply);
  if (!reply) return;
  for (const score of form.querySelectorAll("[role=status]")) {
    score.innerHTML = reply.scores[score.id.replace("score-", "")] ?? score.innerHTML;
  }
  reply.progress.filter((attempt) => attempt.tried).forEach(record);
}

function revealBySteps(solution) {
  const details = solution.querySelector("details");
  const buttons = solution.querySelector("[data-reveal]");
  const waiting = [...details.querySelectorAll(".step")];
  for (const step of waiting) step.hidden = true;
  details.classList.add("stepped");
  details.ariaLive = "polite";
  details.open = true;
  buttons.hidden = false;
  buttons.addEventListener("click", ({ target }) => {
    if (!target.value) return;
    const shown = waiting.splice(0, target.value === "all" ? waiting.length : 1);
    for (const step of shown) step.hidden = false;
    noteHelp(solution);
    buttons.scrollIntoView({ block: "nearest" });
    if (waiting.length) return;
    buttons.hidden = true;
    shown[0].tabIndex = -1;
    shown[0].focus();
  });
}

function offerCopy(link) {
  link.addEventListener("click", async (event) => {
    if (!navigator.clipboard) return;
    event.preventDefault();
    await navigator.clipboard.writeText(link.href);
    link.textContent = link.dataset.copy;
  });
}

function showTopics(tiles, attempts) {
  for (const tile of tiles.querySelectorAll("[data-topic]")) {
    const own = attempts.filter((attempt) => attempt.topic === tile.dataset.topic);
    const [tried, solved] = [own.length, own.filter((attempt) => attempt.solved).length];
    if (!tried) continue;
    tile.querySelector(".muted").textContent = fillIn(tiles.dataset.solved, { solved, tried });
    tile.querySelector("progress").value = solved / tried;
  }
}

function showMistakes(section, attempts, sentences) {
  const counts = new Map();
  for (const name of attempts.flatMap((attempt) => attempt.mistakes)) {
    counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  const recurring = [...counts].filter(([, count]) => count > 1).sort((a, b) => b[1] - a[1]);
  section.hidden = !recurring.length;
  section.querySelector("ul").innerHTML = recurring
    .slice(0, MOST_MISTAKES_SHOWN)
    .map(([name, count]) => {
      const sentence = sentences[name][language] ?? Object.values(sentences[name])[0];
      return `<li><b>${count}×</b><span>${sentence}</span></li>`;
    })
    .join("");
}

function showProgress(tiles) {
  const { attempts, sentences } = progress();
  const tried = Object.values(attempts).filter((attempt) => attempt.topic);
  showTopics(tiles, tried);
  showMistakes(document.getElementById("mistakes"), tried, sentences);
  const forget = document.getElementById("forget");
  forget.hidden = !tried.length;
  forget.onclick = () => {
    if (!confirm(forget.dataset.confirm)) return;
    keep("progress", null);
    location.reload();
  };
}

if (form) {
  form.addEventListener("submit", check);
  // Safari does not focus a clicked button, which would leave the last box as the source.
  form.addEventListener("pointerup", ({ target }) => target.closest("button")?.focus());
  form.addEventListener("input", ({ target }) => {
    target.closest("[data-problem]").querySelector("[role=status]").replaceChildren();
    document.getElementById("score-total")?.replaceChildren();
  });
  form.querySelectorAll(".solution").forEach(revealBySteps);
  offerCopy(document.querySelector("[data-copy]"));
  document.addEventListener("click", ({ target }) => {
    if (target.closest("[data-help]")) noteHelp(target);
  });
}

const tiles = document.querySelector("[data-solved]");
// Going back may show the page as it was left, so this runs at every showing.
if (tiles) addEventListener("pageshow", () => showProgress(tiles));
