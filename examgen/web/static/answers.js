// Keeps what was typed through a reload, and shows how it is read. The forms work without this.

import { keep, recall } from "./storage.js";

const PAUSE_MS = 500;
const PATIENCE_MS = 20000;

const form = document.querySelector("form[data-draft]");
const boxes = [...(form?.querySelectorAll("input:not([type=hidden]), textarea, select") ?? [])];
const isTick = (box) => box.type === "radio" || box.type === "checkbox";
const noteOf = (box) => box.closest(".part")?.querySelector(".note");

export const fillIn = (text, values) => text.replace(/{(\w+)}/g, (_, name) => values[name]);

// Notes are left out where the answer changed while the server was replying.
export async function ask(address, { verdicts, problem = "" }) {
  const sent = typed();
  const response = await fetch(address, {
    method: "POST",
    body: new URLSearchParams([...new FormData(form), ["problem", problem]]),
    headers: { Accept: "application/json" },
    signal: AbortSignal.timeout?.(PATIENCE_MS),
  });
  if (!response.ok) throw new Error(response.statusText);
  const reply = await response.json();
  const now = typed();
  for (const box of boxes) {
    const note = noteOf(box);
    const html = reply.notes[note.id.replace("note-", "")];
    if (html === undefined || String(sent[box.name]) !== String(now[box.name])) continue;
    if (!verdicts && note.querySelector(".verdict")) continue;
    note.innerHTML = html;
    if (!isTick(box)) box.ariaInvalid = Boolean(note.querySelector(".fault, .unreadable"));
  }
  return reply;
}

function typed() {
  const data = new FormData(form);
  return Object.fromEntries(boxes.map((box) => [box.name, data.getAll(box.name)]));
}

function keepDraft() {
  const key = form.dataset.draft;
  const save = (sent) => keep(key, { values: typed(), sent });
  const before = JSON.stringify(typed());
  const draft = "refused" in form.dataset ? null : recall(key)?.values;
  for (const box of boxes.filter((box) => draft?.[box.name])) {
    if (isTick(box)) box.checked = draft[box.name].includes(box.value);
    else box.value = draft[box.name][0];
  }
  form.addEventListener("input", () => save(false));
  // A form sent with GET carries its values in the next address.
  form.addEventListener("submit", () => (form.method === "get" ? keep(key, null) : save(true)));
  if ("refused" in form.dataset) save(false);
  return JSON.stringify(typed()) !== before;
}

function readWhileTyping(atOnce) {
  let timer;
  const read = () => ask(form.dataset.read, { verdicts: false }).catch(() => {});
  const later = (delay) => {
    clearTimeout(timer);
    timer = setTimeout(read, delay);
  };
  form.addEventListener("input", ({ target }) => {
    if (noteOf(target).querySelector(".verdict")) noteOf(target).replaceChildren();
    if (target.closest(".formula") || target.ariaInvalid === "true") later(PAUSE_MS);
  });
  // The delay lets a click land before a note can move the button away from under it.
  form.addEventListener("change", ({ target }) => isTick(target) || later(PAUSE_MS / 2));
  form.addEventListener("submit", () => clearTimeout(timer));
  if (atOnce) read();
}

function helpHandIn(restored) {
  document.querySelector("[data-restored]").hidden = !restored;
  const counter = form.querySelector("[data-count]");
  const count = () => {
    const values = Object.values(typed());
    const answered = values.filter((value) => value.join("").trim()).length;
    counter.textContent = fillIn(counter.dataset.count, { answered, all: values.length });
  };
  count();
  form.addEventListener("input", count);
  // Enter goes on to the next box, so that nobody hands in half a sheet by accident.
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || !event.target.matches("input")) return;
    event.preventDefault();
    const later = boxes.slice(boxes.indexOf(event.target));
    const next = later.find((box) => box.name !== event.target.name);
    (next ?? form.querySelector("button")).focus();
    if (next?.matches("input")) next.select();
  });
  const first = "quick" in form.dataset ? boxes[0] : null;
  const unreadable = "refused" in form.dataset && form.querySelector("[aria-invalid]");
  (unreadable || first)?.focus({ preventScroll: !first });
}

if (form) {
  const restored = keepDraft();
  if (form.dataset.read) readWhileTyping(restored);
  if ("handIn" in form.dataset) helpHandIn(restored);
}

const stored = document.querySelector("[data-stored]")?.dataset.stored;
if (stored && recall(stored)?.sent) keep(stored, null);

for (const time of document.querySelectorAll("time")) {
  const style = { dateStyle: "long", timeStyle: "medium" };
  time.textContent = new Date(time.dateTime).toLocaleString(document.documentElement.lang, style);
}
