// Keeps what was typed until the server has it. The forms work without this.
//
// A draft is filed under its sheet and the submission that it started from. The form takes up the
// draft that started from its own submission; the server shows any other beside what it stores.

import { asServed, boxesOf, edits, fillIn, post, readWhileTyping, setValues, typed, whileWaiting } from "./answers.js";
import { showTimes } from "./page.js";
import { keep, keysFrom, recall, whenOtherTabsKeep } from "./storage.js";

const $ = (selector) => document.querySelector(selector);
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
const sheet = () => $("[data-sheet]")?.dataset;
const drafts = `draft ${sheet().sheet} `;
let current = null; // the form on the page, if there is one
let remembers = true;

function replacePage(html) {
  const fresh = new DOMParser().parseFromString(html, "text/html");
  if (!fresh.querySelector("[data-sheet]")) return false;
  document.title = fresh.title;
  $("main").replaceChildren(...fresh.querySelector("main").childNodes);
  showTimes();
  start();
  return true;
}

function showUnsent(key) {
  $("[data-discard]")?.removeAttribute("hidden");
  $("[data-discard]")?.addEventListener("click", ({ currentTarget }) => {
    if (!confirm(currentTarget.dataset.discard)) return;
    keep(key, null);
    location.reload();
  });
}

// Newest first. One that the server holds already is dropped, and the first other is shown.
async function compareDrafts() {
  const others = keysFrom(drafts).filter((key) => key !== current?.key);
  for (const key of others.sort((a, b) => recall(b).time - recall(a).time)) {
    const draft = recall(key);
    const values = { ...draft.values, base: draft.base, page: sheet().page };
    const response = await post(sheet().compare, values).catch(() => null);
    if (response?.status === 204) {
      if (same(draft, recall(key))) keep(key, null);
      continue;
    }
    const html = response?.ok ? await response.text() : "";
    const { id, selectionStart, selectionEnd } = document.activeElement;
    if (!replacePage(html)) $("[data-uncompared]").hidden = false;
    else showUnsent(key);
    const focused = document.getElementById(id);
    focused?.focus({ preventScroll: true });
    if (typeof selectionStart === "number") focused?.setSelectionRange(selectionStart, selectionEnd);
    return;
  }
}

class HandIn {
  constructor(form) {
    this.form = form;
    // Another paper under the same code starts from nothing.
    this.base = form.elements.another ? 0 : Number(form.elements.base.value);
    this.key = drafts + (form.elements.another ? "another" : this.base);
    this.stored = "refused" in form.dataset ? null : typed(asServed(form));
    this.read = readWhileTyping(form);
    form.addEventListener("input", () => this.save());
    form.addEventListener("submit", (event) => this.send(event));
    form.addEventListener("keydown", (event) => this.moveOn(event));
    for (const button of document.querySelectorAll("[data-use]")) {
      button.hidden = false;
      button.addEventListener("click", () => this.use(JSON.parse(button.dataset.use)));
    }
    const typedEarly = edits(form);
    this.takeUpDraft();
    if (Object.keys(typedEarly).length) this.use(typedEarly);
    else if ("quick" in form.dataset && this.stored) this.enter(boxesOf(form)[0]);
  }

  takeUpDraft() {
    const before = typed(this.form);
    setValues(this.form, recall(this.key)?.values ?? {});
    if (!same(before, typed(this.form))) {
      $("[data-restored]").hidden = !this.isUnsent;
      this.read();
    }
    this.showState();
  }

  get isUnsent() {
    return !same(this.stored, typed(this.form));
  }

  save(base = this.base, key = this.key) {
    remembers = keep(key, { base, values: typed(this.form), time: Date.now() });
    this.showState();
  }

  use(values) {
    setValues(this.form, values);
    this.save();
    this.read();
  }

  showState() {
    const values = typed(this.form);
    const names = [...new Set(boxesOf(this.form).flatMap((b) => (b.dataset.part ? b.name : [])))];
    const answered = names.filter((name) => values[name].trim()).length;
    const counter = $("[data-count]");
    counter.textContent = fillIn(counter.dataset.count, { answered, all: names.length });
    $("[data-unsent]").hidden = !this.isUnsent;
  }

  // The page stays until the server answers, so a failure leaves nothing to go Back from.
  async send(event) {
    event.preventDefault();
    if (this.form.querySelector("[aria-busy]")) return;
    const button = event.submitter ?? this.form.querySelector("button.primary");
    const sent = typed(this.form);
    const values = [...new FormData(this.form), ["scripted", "1"]];
    if (button.name) values.push([button.name, button.value]);
    this.save();
    const reply = await whileWaiting(button, this.form.dataset.waiting, async () => {
      const response = await post(this.form.action, values);
      return response.ok ? response.json() : response.text();
    }).catch(() => "");
    if (reply.stored) this.confirmed(sent, reply);
    else if (reply && replacePage(reply)) this.refused();
    else this.failed();
  }

  confirmed(sent, { stored, next }) {
    if (same(recall(this.key)?.values, sent)) keep(this.key, null);
    else if (!same(typed(this.form), sent)) {
      this.save(stored, drafts + stored); // typed while it was on its way
      keep(this.key, null);
    }
    remembers = true;
    location.assign(next);
  }

  refused() {
    if (current?.key !== this.key) showUnsent(this.key);
    scrollTo(0, 0);
    $("[data-refusal]")?.focus();
  }

  failed() {
    $("[data-restored]").hidden = false;
    $("[data-offline]").hidden = false;
    $("[data-offline]").scrollIntoView({ block: "nearest" });
  }

  // Enter goes on to the next box, so that nobody hands in half a sheet by accident.
  moveOn(event) {
    const { key, target, isComposing, shiftKey } = event;
    const moves = target.matches("input") || ("quick" in this.form.dataset && !shiftKey);
    if (key !== "Enter" || isComposing || !moves || target.matches("button, a")) return;
    event.preventDefault();
    const boxes = boxesOf(this.form);
    const next = boxes.slice(boxes.indexOf(target)).find((box) => box.name !== target.name);
    this.enter(next ?? this.form.querySelector("button.primary"));
  }

  enter(box) {
    box.focus();
    // Enter is a new line in a student's essay, and one key more would wipe it.
    if (box.matches("input") || "quick" in this.form.dataset) box.select?.();
  }
}

function start() {
  // An address from a QR code holds the sheet's code, which must not stay in the history.
  if (sheet().address) history.replaceState(null, "", sheet().address + location.hash);
  current = $("form[data-hand-in]") && new HandIn($("form[data-hand-in]"));
}

$("form[data-leave]")?.addEventListener("submit", (event) => {
  const unsent = current ? current.isUnsent : keysFrom(drafts).length;
  if (unsent && !confirm(event.target.dataset.leave)) event.preventDefault();
});

whenOtherTabsKeep((key) => {
  if (key === "left") location.reload();
  else if (key === current?.key) current.takeUpDraft();
});
addEventListener("beforeunload", (event) => remembers || event.preventDefault());
// Back must ask the server: the sheet may have been handed in, or left, since.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

start();
if (!current?.form.elements.another) compareDrafts();
