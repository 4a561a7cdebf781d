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
    const packed = evidence.querySelector("[data-packed]");
    if (packed) packed.outerHTML = await unpack(packed.dataset.packed);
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

// Back returns to where the reader was, and to the link that they followed.
function leave(from) {
  const pair = from.closest(".pair");
  const index = all("a, summary", pair ?? document.querySelector("main")).filter(within(pair)).indexOf(from);
  history.replaceState({ top: from.getBoundingClientRect().top, pair: pair?.id, index }, "");
}

const within = (pair) => (part) => part.closest(".pair") === pair;

async function goBack({ top, pair: id, index }) {
  const pair = id ? document.getElementById(id) : null;
  if (pair && index > 0) await open(pair);
  const from = all("a, summary", pair ?? document.querySelector("main")).filter(within(pair))[index];
  from?.focus({ preventScroll: true });
  if (from) scrollBy(0, from.getBoundingClientRect().top - top);
}

async function open(pair) {
  pair.hidden = false;
  pair.open = true;
  await fill(pair);
}

// In "tf 2.14" or "keras 3", the number is the start of that package's version.
function matcher(text) {
  const terms = [...text.toLowerCase().matchAll(/([a-z][\w-]*?)[\s=]*(\d[\d.]*)(?!\S)|\S+/g)];
  return (keywords) =>
    terms.every(([whole, name, version]) => {
      const versions = keywords.split(" ").filter((word) => word.startsWith(`${name}=`));
      if (!versions.length) return whole.split(/\s+/).every((word) => keywords.includes(word));
      const parts = version.replace(/\.$/, "");
      return versions.some((word) => `${word.split("=").at(-1)}.`.startsWith(`${parts}.`));
    });
}

function filter() {
  const result = form.elements.result.value;
  const found = matcher(form.elements.find.value);
  const matches = ({ dataset }) => (!result || dataset.results.split(" ").includes(result)) && found(dataset.keywords);
  const pairs = all(".pair");
  const shown = new Set(pairs.filter(matches).map((pair) => pair.id));
  for (const part of all("[data-pair]")) part.hidden = !shown.has(part.dataset.pair);
  const some = shown.size < pairs.length ? `${shown.size} of ${pairs.length} pairs` : "";
  form.querySelector("output").value = shown.size ? some : "No pair matches.";
}

async function follow() {
  const { place, query } = address();
  for (const name of ["find", "result"]) form.elements[name].value = query.get(name) ?? "";
  filter();
  if (history.state?.index >= 0) return goBack(history.state);
  const pair = all(".pair").findLast(({ id }) => `${place}/`.startsWith(`${id}/`));
  if (pair) await open(pair);
  const target = document.getElementById(place) ?? pair;
  for (let part = target; part; part = part.parentElement) if (part.matches("details")) part.open = true;
  target?.scrollIntoView();
  (target === pair ? pair?.querySelector("summary") : target)?.focus({ preventScroll: true });
}

async function copy(control, text) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    const field = Object.assign(document.createElement("textarea"), { value: text });
    control.after(field);
    field.select();
    if (!document.execCommand("copy")) return; // The selected text stays, for the reader to copy.
    field.remove();
    control.focus();
  }
  const label = (control.dataset.label ??= control.textContent);
  control.textContent = "Copied";
  setTimeout(() => (control.textContent = label), 3000);
}

const form = document.getElementById("filter");
document.querySelector("#overview > h2")?.after(form);
form.hidden = false;
history.scrollRestoration = "manual";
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
  if (event.target.matches(".command button")) copy(event.target, event.target.previousElementSibling.textContent);
  else if (pair) {
    if (!pair.open) leave(pair.firstElementChild);
    remember(pair.open ? "" : pair.id, pair.open ? "replaceState" : "pushState");
  } else if (link && !(event.metaKey || event.ctrlKey || event.shiftKey)) {
    event.preventDefault();
    if (link.hash === `#${link.closest(".finding")?.id}`) return copy(link, link.href);
    leave(link);
    remember(link.hash.slice(1), "pushState");
    follow();
  }
});
