// @ts-check
// Keeps the page current, or says that it is not. A meta refresh would lose the reader's place, and end for good at its first failure.
const periodMs = 10000;
const patienceMs = 10000; // the server replies within that, even on a hung disk
const note = /** @type {HTMLElement} */ (document.getElementById("outdated"));
const subject = document.title.replace(/: [^:]*$/, "");
let shownAt = Date.now();
let isLoading = false;

/** @returns {string} */
function age() {
  const seconds = Math.round((Date.now() - shownAt) / 1000);
  return seconds < 120 ? `${seconds} s` : `${Math.floor(seconds / 60)} min`;
}

/** @type {(kind: "failed" | "paused", title: string, why: string) => void} */
function markOutdated(kind, title, why) {
  document.body.className = kind;
  document.title = title;
  note.textContent = `${why} What you see is ${age()} old.`;
}

/**
 * Names each element that the reader can open, scroll or type in. The names leave out figures, which change between two loads.
 * @type {(page: Document) => Map<string, Element>}
 */
function controlsOf(page) {
  const controls = new Map();
  for (const element of page.querySelectorAll("details, pre, input")) {
    const labels = [element.closest(".card")?.querySelector("h3"), element.querySelector("summary")];
    let name = element.tagName + labels.map((label) => label?.firstChild?.textContent?.replace(/\d+/g, ""));
    while (controls.has(name)) name += "+";
    controls.set(name, element);
  }
  return controls;
}

/** @type {(fresh: Document, main: Element) => void} */
function show(fresh, main) {
  const before = controlsOf(document);
  const scrolled = new Map();
  for (const [name, element] of controlsOf(fresh)) {
    const old = before.get(name);
    if (old instanceof HTMLDetailsElement) element.toggleAttribute("open", old.open);
    if (old instanceof HTMLInputElement) element.setAttribute("value", old.value);
    if (old?.scrollTop) scrolled.set(element, old.scrollTop);
  }
  document.querySelector("main")?.replaceWith(main);
  scrolled.forEach((top, element) => (element.scrollTop = top));
  document.title = fresh.title;
  document.body.className = note.textContent = "";
  shownAt = Date.now();
}

/** @returns {Promise<string>} why it has failed, or "" */
async function load() {
  const reply = await fetch(location.origin + location.pathname + location.search, { cache: "no-store", signal: AbortSignal.timeout(patienceMs) });
  if (!reply.ok) return `The exporter answers with HTTP error ${reply.status}.`;
  const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
  const main = fresh.querySelector("#outdated + main");
  if (!main) return "Something other than the exporter answers, such as a login page.";
  if (getSelection()?.type === "Range" || document.activeElement instanceof HTMLInputElement) {
    markOutdated("paused", fresh.title, `Paused while you select or type. Now: ${fresh.title}.`);
  } else {
    show(fresh, main);
  }
  return "";
}

/** @returns {Promise<void>} */
async function refresh() {
  if (document.hidden) return markOutdated("paused", `${subject}: paused`, "Refreshing."); // each load costs a worker a scrape
  if (isLoading) return;
  if (Date.now() - shownAt > 2 * periodMs && !note.textContent) markOutdated("paused", `${subject}: paused`, "Refreshing."); // after a sleep
  isLoading = true;
  const failure = await load().catch((/** @type {Error} */ error) =>
    error.name === "TypeError" ? "The exporter cannot be reached." : `The exporter has not answered in ${patienceMs / 1000} s.`);
  isLoading = false;
  if (failure) markOutdated("failed", `${subject}: no answer`, failure);
}

setInterval(refresh, periodMs);
document.addEventListener("visibilitychange", refresh); // also when Back restores the page from memory
