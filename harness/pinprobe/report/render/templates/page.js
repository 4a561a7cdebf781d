"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function unpack(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

const filled = new Map();

function fill(pair) {
  async function once(evidence) {
    // The packed text is markup that the template has already escaped.
    if (evidence.dataset.packed) evidence.innerHTML = await unpack(evidence.dataset.packed);
    all(".chart", evidence).forEach(drawWhenSeen);
  }
  if (!filled.has(pair)) filled.set(pair, once(pair.querySelector(".evidence")));
  return filled.get(pair);
}

async function follow(hash) {
  const pair = document.getElementById(hash.match(/pair-\d+/)?.[0]);
  if (!pair) return;
  pair.hidden = false;
  pair.open = true;
  await fill(pair);
  const check = pair.querySelector(`section[id="${CSS.escape(hash.slice(1))}"]`);
  (check ?? pair).scrollIntoView();
  (check ?? pair.querySelector("summary")).focus({ preventScroll: true });
}

function filter(form) {
  const words = form.words.value.toLowerCase().split(/\s+/);
  const verdict = form.verdict.value;
  const matches = ({ dataset }) =>
    (!verdict || dataset.verdict === verdict) && words.every((word) => dataset.keywords.includes(word));
  const pairs = all(".pair");
  const shown = new Set(pairs.filter(matches).map((pair) => pair.id));
  for (const part of all("[data-pair]")) part.hidden = !shown.has(part.dataset.pair);
  form.querySelector("output").value = shown.size < pairs.length ? `${shown.size} of ${pairs.length}` : "";
}

function copy(button) {
  getSelection().selectAllChildren(button.previousElementSibling);
  // Where the clipboard is refused, the text is left selected for the user to copy.
  navigator.clipboard?.writeText(button.previousElementSibling.textContent).catch(() => {});
}

const form = document.getElementById("filter");
form.hidden = false;
form.addEventListener("input", () => filter(form));
form.addEventListener("submit", (event) => event.preventDefault());
for (const pair of all(".pair")) pair.addEventListener("toggle", () => pair.open && fill(pair));
addEventListener("hashchange", () => follow(location.hash));
addEventListener("DOMContentLoaded", () => follow(location.hash));
addEventListener("click", ({ target }) => {
  if (target.matches(".command button")) copy(target);
  else if (target.hash === location.hash) follow(target.hash);
});
