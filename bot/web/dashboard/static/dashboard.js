// Shortcuts, selection and live progress. Every page also works without it.
"use strict";

const CLICK_MS = 5000;

const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function switchTheme() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
  if (root.dataset.theme === system) localStorage.removeItem("theme");
  else localStorage.theme = root.dataset.theme;
}

async function copy(button) {
  const code = one("code", button.parentElement);
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  } catch {
    getSelection().selectAllChildren(code); // there is no clipboard over plain HTTP
  }
}

function showSelection(form) {
  const boxes = "[name=number]:enabled";
  for (const group of all("[data-group]:has([data-all])", form)) {
    const ticked = all(`${boxes}:checked`, group).length;
    const head = one("[data-all]", group);
    head.checked = ticked > 0 && ticked === all(boxes, group).length;
    head.indeterminate = ticked > 0 && !head.checked;
  }
  one("[data-ticked]", form).textContent = `${all(`${boxes}:checked`, form).length} ticked`;
}

function moveBetweenRows(step) {
  const rows = all("[data-row]");
  const place = rows.indexOf(document.activeElement.closest("[data-row]"));
  const next = rows[place < 0 ? 0 : place + step];
  if (next) one("[data-row-link]", next).focus();
}

function openLinkedRun() {
  const target = document.getElementById(location.hash.slice(1));
  if (target instanceof HTMLDetailsElement) target.open = true;
}

// A control is known again on the next page by its address, or by its name.
const nameOf = (control) =>
  control.ariaLabel ?? control.getAttribute("href") ?? control.textContent.trim();
const controls = () => all("main :is(a[href], button, select, summary, input:not([type=hidden]))");

function rememberFocus() {
  const control = document.activeElement;
  if (!controls().includes(control)) return;
  sessionStorage.focus = JSON.stringify([location.pathname, nameOf(control)]);
}

function restoreFocus() {
  const [path, name] = JSON.parse(sessionStorage.focus ?? "[]");
  sessionStorage.removeItem("focus");
  if (path !== location.pathname) return;
  const control = controls().find((other) => nameOf(other) === name);
  // Not onto a button that posts: what it posts may have changed, and a key may be on its way.
  if (!control?.matches(".primary")) control?.focus({ preventScroll: true });
}

// A reload would cancel the click that is on its way to another page.
let clickedAt = 0;
for (const type of ["pointerdown", "click", "submit"]) {
  addEventListener(type, ({ target }) => {
    if (type === "submit" || target.closest("a[href], button")) clickedAt = Date.now();
  });
}

function isInUse(part) {
  if (Date.now() - clickedAt < CLICK_MS) return true;
  const typed = all("input:not([type=checkbox], [type=hidden])", part);
  return one("[name=number]:checked", part) || typed.some((box) => box.value !== box.defaultValue);
}

// Brings the page up to date without losing a tick or typed text. False if it had to leave some.
async function renew(finished) {
  const parts = all("[data-live]");
  if ((finished || !parts.length) && !isInUse(one("main"))) {
    rememberFocus();
    location.reload();
    return new Promise(() => {});
  }
  if (!parts.length) return false;
  const fresh = new DOMParser().parseFromString(await (await fetch(location)).text(), "text/html");
  rememberFocus();
  for (const part of parts.filter((part) => !isInUse(part))) {
    part.replaceWith(fresh.getElementById(part.id) ?? part);
  }
  restoreFocus();
  return !parts.some(isInUse);
}

async function follow(banner) {
  const text = one("[data-progress-text]", banner);
  try {
    const answer = await fetch(banner.dataset.progress, { redirect: "manual" });
    if (answer.type === "opaqueredirect" || answer.status === 404) return location.reload();
    const { busy, stage = "", text: said } = await answer.json();
    text.textContent = busy ? said : "Finished. The rest is shown once nothing is ticked or typed.";
    one(".spinner", banner).hidden = !busy;
    if (!busy && !isInUse(one("main"))) await renew(true);
    if (stage !== banner.dataset.stage && (await renew(false))) banner.dataset.stage = stage;
  } catch {
    text.textContent = "The server is not answering. Still trying.";
  }
  setTimeout(follow, document.hidden ? 10000 : 1000, banner);
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (button?.matches("[data-theme-switch]")) switchTheme();
  if (button?.matches("[data-help]")) one("#help").showModal();
  if (button?.matches("[data-copy]")) copy(button);
  if (button?.dataset.confirm && !confirm(button.dataset.confirm)) event.preventDefault();
  const link = event.target.closest("[data-export]");
  if (link) link.search = new URLSearchParams(new FormData(link.closest("form")));
  if (!event.target.closest(".switcher")) one(".switcher")?.removeAttribute("open");
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-submit]")) target.form.requestSubmit();
  if (target.matches("[data-all]")) {
    const boxes = all("[name=number]:enabled", target.closest("[data-group]"));
    for (const box of boxes) box.checked = target.checked;
  }
  if (target.form?.matches("[data-selection]")) showSelection(target.form);
});

const shortcuts = {
  j: () => moveBetweenRows(1),
  k: () => moveBetweenRows(-1),
  x: () => document.activeElement.closest("[data-row]")?.querySelector("[name=number]")?.click(),
  "/": () => one("[type=search]")?.select(),
  "?": () => one("#help")?.showModal(),
};
let previousKey = null;

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") one(".switcher")?.removeAttribute("open");
  // Enter on a tick box would press the form's first button.
  if (event.key === "Enter" && event.target.matches("[type=checkbox]")) event.preventDefault();
  const typing = event.target.matches("input:not([type=checkbox]), textarea, select");
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  const page = previousKey === "g" && all("[data-go]").find((a) => a.dataset.go === event.key);
  previousKey = event.key;
  if (page) page.click();
  else if (Object.hasOwn(shortcuts, event.key)) {
    event.preventDefault();
    shortcuts[event.key]();
  }
});

document.addEventListener("submit", () => {
  // After a search, the keys are for its results.
  if (!document.activeElement.matches("[type=search]")) rememberFocus();
});

// After Back, a browser shows the controls as they were left, not as the address has them.
addEventListener("pageshow", (event) => {
  if (event.persisted) return location.reload();
  for (const form of all("form.filters")) form.reset();
  for (const form of all("[data-selection]:has([data-ticked])")) showSelection(form);
  restoreFocus();
});
addEventListener("hashchange", openLinkedRun);
openLinkedRun();
for (const banner of all("[data-progress]")) setTimeout(follow, 400, banner);
