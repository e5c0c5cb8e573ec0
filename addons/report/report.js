"use strict";
const SLICE = 50;  // only this many rows are in the document, however large the site
// Letters that Unicode does not split into a plain one and an accent.
const LETTERS = {
  ł: "l", ß: "ss", ø: "o", đ: "d", ð: "d", þ: "th", æ: "ae", œ: "oe", ı: "i", ħ: "h", ŧ: "t", ς: "σ",
};
const KEY = `report of ${document.body.dataset.written}`;
const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en");
const collator = new Intl.Collator("en", { numeric: true });
const headings = [...document.querySelectorAll("#pages th")];
const folds = [...document.querySelectorAll("details")];
const pages = JSON.parse(byId("data").textContent).map(
  ([url, label, title, outcome, result, depth, time]) => ({
    url, label, title, outcome, result, depth, time,
    // Words are looked for in what a row shows, but for the result that every good page has.
    text: plain([label, title, outcome === "visit" ? "" : result].join(" ")),
    address: address(plain(url)),
    name: plain(title),
  }),
);
let matches = pages;
let first = 0;
let sorts = [];  // each sorted column and its order; the earlier ones break the last one's ties

// Text as one would type it: no capitals, accents, soft hyphens, curly quotes, long dashes or
// %-escapes.
function plain(text) {
  const decoder = (run) => new URLSearchParams(`=${run}`).get("");  // unlike decodeURI, never throws
  return text.replace(/(%[0-9a-f]{2})+/gi, decoder).normalize("NFKD").toLowerCase()
    .replace(/[\u0300-\u036f\p{Default_Ignorable_Code_Point}]/gu, "")
    .replace(/[^ -~]/g, (letter) => LETTERS[letter] ?? letter).replace(/[‘’ʼ]/g, "'").replace(/[“”„]/g, '"')
    .replace(/[‐-―]/g, "-").replace(/\s+/g, " ").trim();
}

function address(url) {
  return url.replace(/^https?:\/\/|#.*/g, "");
}

// Strings are appended as text nodes, never parsed as markup.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const CELLS = {
  label: ({ url, label }) => /^https?:\/\//.test(url)
    ? element("a", { href: url, className: label === "/" ? "home" : "" }, label) : label,
  title: ({ title }) => element("bdi", {}, title),
  result: ({ outcome, result }) => element("span", { className: `tag ${outcome}` }, result),
  depth: ({ depth }) => depth === null ? "" : number(depth),
  time: ({ time }) => time === null ? "" : `${number(time)} ms`,
};

function tableRow(page) {
  const cells = headings.map(({ className, dataset: { key } }) =>
    element("td", { className: `${key} ${className}` }, CELLS[key](page)));
  return element("tr", { tabIndex: -1 }, ...cells);
}

function show(from) {
  first = from;
  const slice = matches.slice(first, first + SLICE);
  const last = first + slice.length;
  byId("rows").replaceChildren(...slice.map(tableRow));
  byId("count").value =
    last ? `${number(first + 1)}–${number(last)} of ${number(matches.length)}` : "No URL matches";
  byId("previous").disabled = first === 0;
  byId("next").disabled = last === matches.length;
  save();
}

function turnTo(from) {
  show(from);
  document.querySelector("#pages table").scrollIntoView();
  byId("rows").firstChild.focus({ preventScroll: true });
}

function search() {
  const query = plain(byId("search").value);
  const words = query.split(" ");
  const url = query.includes("/") && address(query);
  const outcome = byId("outcome").value;
  const fits = (page) =>
    words.every((word) => page.text.includes(word)) || (url && page.address.startsWith(url));
  const isExact = (page) => Boolean(query) && (page.name === query || page.address === url);
  matches = pages.filter((page) => (!outcome || page.outcome === outcome) && fits(page));
  if (!sorts.length) matches.sort((a, b) => isExact(b) - isExact(a));
  show(0);
}

function sortBy(heading, order) {
  const key = heading.dataset.key;
  const sign = order === "ascending" ? 1 : -1;
  const compare = heading.classList.contains("figure") ? (a, b) => a - b : collator.compare;
  for (const other of headings) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", order);
  pages.sort((a, b) => sign * compare(a[key], b[key]));
  sorts = sorts.filter(([column]) => headings[column] !== heading);
  sorts.push([headings.indexOf(heading), order]);
  search();
}

// What the reader has set, to be put back after Back or after printing.
function view() {
  const open = folds.flatMap((fold, index) => fold.open ? [index] : []);
  return { query: byId("search").value, outcome: byId("outcome").value, sorts, first, open };
}

// A viewer that sandboxes the report may forbid storage. The report then works without.
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}

// This is done at each change, since a browser may drop what a file stores while it is being left.
function save() {
  withStorage((storage) => storage.setItem(KEY, JSON.stringify(view())));
}

function restore(saved) {
  const open = new Set(saved.open);
  folds.forEach((fold, index) => fold.open = open.has(index));
  byId("search").value = saved.query;
  byId("outcome").value = saved.outcome;
  for (const [column, order] of saved.sorts) sortBy(headings[column], order);
  search();
  show(saved.first);
}

for (const heading of headings) {
  const next = () => heading.getAttribute("aria-sort") === "ascending" ? "descending" : "ascending";
  heading.addEventListener("click", () => sortBy(heading, next()));
}
byId("search").addEventListener("input", search);
byId("outcome").addEventListener("change", search);
byId("previous").addEventListener("click", () => turnTo(first - SLICE));
byId("next").addEventListener("click", () => turnTo(first + SLICE));
addEventListener("beforeprint", () => {
  const before = view();
  for (const fold of folds) fold.open = true;
  addEventListener("afterprint", () => restore(before), { once: true });
});
let saving;  // printing toggles every fold, and one save will do for them all
addEventListener("toggle", () => {
  clearTimeout(saving);
  saving = setTimeout(save);
}, { capture: true });

const isReturn = performance.getEntriesByType("navigation")[0]?.type !== "navigate";
const saved = isReturn && withStorage((storage) => JSON.parse(storage.getItem(KEY)));
if (saved) restore(saved);
else search();
