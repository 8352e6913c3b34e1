// The page is whole without this. It adds the filters, zooming, the paging of long lists and the choice of theme.

/** How many rows each press of "Show more" adds. */
const STEP = 100;

/**
 * @template {Element} T
 * @param {ParentNode} parent
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T[]}
 */
function all(parent, selector, type) {
  return [...parent.querySelectorAll(selector)].flatMap((it) => (it instanceof type ? [it] : []));
}

/** @param {number} value @returns {string} */
const number = (value) => value.toLocaleString("en");

/**
 * A list of rows, of which the first that match are shown.
 * @param {HTMLElement} section
 * @returns {(matches: (row: HTMLElement) => boolean) => number} Filters it, and says how many rows match.
 */
function list(section) {
  const rows = all(section, ":scope > .row", HTMLElement);
  const [count] = all(section, ".count", HTMLElement);
  const [more] = all(section, ":scope > .more", HTMLElement);
  let matching = rows;
  let limit = 0;

  const show = () => {
    const shown = new Set(matching.slice(0, limit));
    rows.filter((row) => row.hidden === shown.has(row)).forEach((row) => (row.hidden = !row.hidden));
    count.textContent = (matching.length < rows.length ? `${number(matching.length)} of ` : "") + number(rows.length);
    more.hidden = matching.length <= limit;
    more.textContent = `Show ${number(Math.min(STEP, matching.length - limit))} more`;
  };
  more.addEventListener("click", () => {
    const next = matching[limit];
    limit += STEP;
    show();
    next.querySelector("summary")?.focus();
  });
  return (matches) => {
    matching = rows.filter(matches);
    limit = Number(section.dataset.page);
    show();
    return matching.length;
  };
}

/** @param {HTMLFormElement} form */
function setUpFilters(form) {
  const lists = all(document, ".list", HTMLElement).map(list);
  const facets = all(form, "select", HTMLSelectElement);
  const [path] = all(form, "input", HTMLInputElement);
  const [status] = all(form, "output", HTMLOutputElement);

  const apply = () => {
    const chosen = facets.filter((it) => it.value).map((it) => [it.name, it.value]);
    const text = path.value.trim().toLowerCase();
    /** @param {HTMLElement} row */
    const matches = ({ dataset }) =>
      chosen.every(([name, value]) => dataset[name] === value) && (dataset.path ?? "").toLowerCase().includes(text);
    const total = lists.reduce((sum, filter) => sum + filter(matches), 0);
    status.value = chosen.length || text ? `${number(total)} ${total === 1 ? "match" : "matches"}` : "";
  };
  form.addEventListener("input", apply);
  form.addEventListener("submit", (event) => event.preventDefault());
  // The fields are cleared only after the event.
  form.addEventListener("reset", () => setTimeout(apply));
  for (const tile of all(document, ".treemap .file", HTMLButtonElement)) {
    tile.addEventListener("click", () => {
      path.value = tile.value;
      apply();
      path.focus({ preventScroll: true });
      form.parentElement?.scrollIntoView();
    });
  }
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== path) {
      event.preventDefault();
      path.focus();
    }
  });
  apply();
}

/**
 * A folder that is chosen fills the treemap, under the names of those around it. Chosen again, it gives way to them.
 * @param {HTMLElement} treemap
 */
function setUpZoom(treemap) {
  const names = all(treemap, ".folder > button", HTMLButtonElement);
  for (const chosen of names) {
    chosen.addEventListener("click", () => {
      const folder = chosen.parentElement;
      const isInnermost = folder?.matches(".zoomed:not(:has(.zoomed))");
      for (const name of names) {
        const isZoomed = name === chosen ? !isInnermost : Boolean(name.parentElement?.contains(chosen));
        name.parentElement?.classList.toggle("zoomed", isZoomed);
        name.ariaPressed = String(isZoomed);
      }
    });
  }
}

/** Opens the row that the address names, so that a link can lead to one finding. */
function reveal() {
  const id = location.hash.slice(1);
  const isNamed = (/** @type {HTMLElement} */ row) => `${row.id} ${row.dataset.claims}`.split(" ").some((it) => it.startsWith(id));
  const row = id ? all(document, ".row[id]", HTMLElement).find(isNamed) : null;
  if (row instanceof HTMLDetailsElement) {
    Object.assign(row, { hidden: false, open: true }).scrollIntoView();
  }
}

/** @param {Event} event A row was opened, and its body may still be the text that the template wrote. */
function unwrap({ target }) {
  const wrapper = target instanceof HTMLElement ? target.querySelector("noscript") : null;
  if (wrapper) wrapper.outerHTML = wrapper.textContent;
}

document.addEventListener("toggle", unwrap, { capture: true });
document.getElementById("theme")?.addEventListener("click", () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
});
all(document, ".filters", HTMLFormElement).forEach(setUpFilters);
all(document, ".treemap", HTMLElement).forEach(setUpZoom);
addEventListener("hashchange", reveal);
reveal();
