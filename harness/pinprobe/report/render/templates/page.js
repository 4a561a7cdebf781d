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

// The address is "#PLACE?FILTER". A page that is opened from a file can always change its fragment.
function address() {
  const [place, query] = location.hash.slice(1).split("?");
  return { place, query: new URLSearchParams(query) };
}

function remember(place, method) {
  const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value)).toString();
  history[method](null, "", `#${place}${query && "?"}${query}`);
}

function filter() {
  const words = form.elements.find.value.toLowerCase().split(/\s+/);
  const result = form.elements.result.value;
  const matches = ({ dataset }) =>
    (!result || dataset.results.split(" ").includes(result)) &&
    words.every((word) => dataset.keywords.includes(word));
  const pairs = all(".pair");
  const shown = new Set(pairs.filter(matches).map((pair) => pair.id));
  for (const part of all("[data-pair]")) part.hidden = !shown.has(part.dataset.pair);
  form.querySelector("output").value = shown.size < pairs.length ? `${shown.size} of ${pairs.length}` : "";
}

async function follow() {
  const { place, query } = address();
  for (const name of ["find", "result"]) form.elements[name].value = query.get(name) ?? "";
  filter();
  const pair = all(".pair").findLast(({ id }) => `${place}/`.startsWith(`${id}/`));
  if (pair) {
    pair.hidden = false;
    pair.open = true;
    await fill(pair);
  }
  const target = document.getElementById(place) ?? pair;
  for (let part = target; part; part = part.parentElement) if (part.matches("details")) part.open = true;
  target?.scrollIntoView();
  (target === pair ? pair?.querySelector("summary") : target)?.focus({ preventScroll: true });
}

async function copy(button) {
  const text = button.previousElementSibling;
  try {
    await navigator.clipboard.writeText(text.textContent);
    button.textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(text);
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected: copy it now";
  }
  setTimeout(() => (button.textContent = "Copy"), 3000);
}

const form = document.getElementById("filter");
form.hidden = false;
form.addEventListener("input", ({ target }) => {
  filter();
  // Back undoes a whole search, and not one letter of it.
  const typing = target.name === "find" && address().query.has("find") && !address().place;
  remember("", typing ? "replaceState" : "pushState");
});
form.addEventListener("submit", (event) => event.preventDefault());
for (const pair of all(".pair")) pair.addEventListener("toggle", () => pair.open && fill(pair));
addEventListener("popstate", follow);
addEventListener("pageshow", follow);
addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  const pair = event.target.closest(".pair > summary")?.parentElement;
  if (event.target.matches(".command button")) copy(event.target);
  else if (pair) remember(pair.open ? "" : pair.id, pair.open ? "replaceState" : "pushState");
  else if (link && !(event.metaKey || event.ctrlKey || event.shiftKey)) {
    event.preventDefault();
    remember(link.hash.slice(1), "pushState");
    follow();
  }
});
