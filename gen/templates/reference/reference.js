// Searches INDEX, and shows the page that the address names: `#insn/addsi3`, or `#insn/*foo/2` for
// the second of a name. `?q=add` starts with a search.
"use strict";

const STEP = 200;
const [search, kinds, count, results, more, page] =
  ["search", "kind", "count", "results", "more", "page"].map((id) => document.getElementById(id));

const entries = INDEX.entries.map(([kind, name, keywords, nth], number) => ({
  kind, name, number,
  address: `${kind}/${name}${nth > 1 ? "/" + nth : ""}`,
  key: name.toLowerCase().replace(/^\*/, ""),
  text: `${name} ${keywords}`.toLowerCase(),
}));
const byAddress = new Map(entries.map((entry) => [entry.address, entry]));
const totals = new Map();
entries.forEach(({ kind }) => totals.set(kind, (totals.get(kind) ?? 0) + 1));
totals.forEach((_, kind) => kinds.add(new Option(kind)));

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

let found = [];

function showMore() {
  const shown = results.children.length;
  results.append(...found.slice(shown, shown + STEP).map(({ address, name, kind }) =>
    element("li", {}, element("a", { href: "#" + encodeURIComponent(address).replaceAll("%2F", "/") },
      name, element("small", {}, kind)))));
  more.hidden = results.children.length === found.length;
}

function find() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const first = (words[0] ?? "").replace(/^\*/, "");
  const ranks = [[], [], [], []];
  for (const entry of entries) {
    if ((!kinds.value || entry.kind === kinds.value) && words.every((word) => entry.text.includes(word))) {
      const at = entry.key.indexOf(first);
      ranks[entry.key === first ? 0 : at === 0 ? 1 : at > 0 ? 2 : 3].push(entry);
    }
  }
  found = ranks.flat();
  count.textContent = `${found.length} of ${entries.length}`;
  results.replaceChildren();
  showMore();
}

const bundles = new Map();

// Each bundle's script calls this.
function receive(number, pages) {
  bundles.set(number, pages);
  show();
}

function showFront() {
  const row = ([kind, total]) => {
    const onclick = () => { kinds.value = kind; find(); };
    return element("tr", {}, element("td", {}, element("a", { href: "#", onclick }, kind)), element("td", {}, total));
  };
  page.replaceChildren(element("h1", {}, document.title), element("h2", {}, "Contents"),
    element("table", {}, ...[...totals].map(row)));
}

function currentAddress() {
  try {
    return decodeURIComponent(location.hash.slice(1));
  } catch {
    return location.hash.slice(1);
  }
}

function show() {
  const address = currentAddress();
  const entry = byAddress.get(address);
  if (!address) return showFront();
  if (!entry) return page.replaceChildren(element("p", {}, `There is no ${address} here.`));
  const number = Math.floor(entry.number / INDEX.pagesPerBundle);
  if (bundles.has(number)) {
    // The generator has escaped it.
    page.innerHTML = bundles.get(number)[entry.number % INDEX.pagesPerBundle];
    page.scrollTop = 0;
  } else {
    const src = `data/${number}.js`;
    const onerror = () => page.replaceChildren(element("p", {}, `Cannot load ${src}.`));
    document.head.append(element("script", { src, onerror }));
  }
}

search.value = new URLSearchParams(location.search).get("q") ?? "";
search.oninput = kinds.onchange = find;
search.onkeydown = (event) => { if (event.key === "Enter") results.querySelector("a")?.click(); };
more.onclick = showMore;
window.onhashchange = show;
document.onkeydown = (event) => {
  if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.select();
  }
};
find();
show();
