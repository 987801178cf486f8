// A form's answer boxes: what they hold, and the notes on how that is read.

const PAUSE_MS = 500;
const PATIENCE_MS = 20000;

const isTick = (box) => box.type === "radio" || box.type === "checkbox";
export const boxesOf = (form) => [...form.querySelectorAll("input:not([type=hidden]), textarea")];
export const noteOf = (box) => document.getElementById(`note-${box.dataset.part}`);
export const fillIn = (text, values) => text.replace(/{(\w+)}/g, (_, name) => values[name]);

// By name. Ticks are letters, as in "A, C".
export function typed(form) {
  const data = new FormData(form);
  return Object.fromEntries(boxesOf(form).map(({ name }) => [name, data.getAll(name).join(", ")]));
}

// A copy as the server sent it. On a slow network people type before the script has come.
export function asServed(form) {
  const copy = form.cloneNode(true);
  copy.reset();
  return copy;
}

export function edits(form) {
  const served = typed(asServed(form));
  return Object.fromEntries(Object.entries(typed(form)).filter(([name, text]) => text !== served[name]));
}

export function setValues(form, values) {
  for (const box of boxesOf(form).filter(({ name }) => typeof values[name] === "string")) {
    const value = values[box.name];
    if (isTick(box)) box.checked = value.split(", ").includes(box.value);
    else if (box.value !== value) box.value = value;
  }
}

export function post(address, values, accept = "text/html") {
  return fetch(address, {
    method: "POST",
    body: new URLSearchParams(values),
    headers: { Accept: accept },
    signal: AbortSignal.timeout?.(PATIENCE_MS),
  });
}

// Fetches notes, and puts those in place for which `applies(box, sent)` holds.
export async function ask(form, address, applies, more = {}) {
  const sent = typed(form);
  const response = await post(address, { ...sent, ...more }, "application/json");
  if (!response.ok) throw new Error(response.statusText);
  const reply = await response.json();
  const now = typed(form);
  for (const box of boxesOf(form)) {
    const html = reply.notes[box.dataset.part];
    if (html === undefined || sent[box.name] !== now[box.name] || !applies(box, sent)) continue;
    noteOf(box).innerHTML = html;
    if (!isTick(box)) box.ariaInvalid = Boolean(noteOf(box).querySelector(".fault, .unreadable"));
  }
  return reply;
}

// Returns a function that reads at once.
export function readWhileTyping(form) {
  let timer;
  const unjudged = (box) => form.isConnected && !noteOf(box).querySelector(".verdict");
  const read = () => ask(form, form.dataset.read, unjudged).catch(() => {});
  const later = (delay) => {
    clearTimeout(timer);
    timer = setTimeout(read, delay);
  };
  form.addEventListener("input", ({ target }) => {
    if (target.closest(".formula") || target.ariaInvalid === "true") later(PAUSE_MS);
  });
  // The delay lets a click land before a note can move the button away from under it.
  form.addEventListener("change", ({ target }) => isTick(target) || later(PAUSE_MS / 2));
  form.addEventListener("submit", () => clearTimeout(timer));
  return read;
}

// Shows on the button that the server has yet to answer.
export async function whileWaiting(button, words, work) {
  const label = button.innerHTML;
  button.style.minWidth = `${button.offsetWidth}px`;
  button.textContent = words;
  button.ariaBusy = "true";
  try {
    return await work();
  } finally {
    button.innerHTML = label;
    button.ariaBusy = null;
  }
}
