// Makes and updates elements. Text only ever goes in as text, and elements are kept, so that focus and selection last.

// A copy of a template of index.html: its `root`, and each element that has a data-part, by that name.
export function fromTemplate(id) {
  const root = document.importNode(document.getElementById(id).content.firstElementChild, true);
  const parts = [...root.querySelectorAll("[data-part]")].map((element) => [element.dataset.part, element]);
  return { root, ...Object.fromEntries(parts) };
}

export function setText(element, text) {
  const wanted = String(text ?? "");
  if (element.textContent !== wanted) element.textContent = wanted;
}

// Unlike `disabled`, this lets a button keep the focus.
export function setEnabled(button, isEnabled) {
  button.setAttribute("aria-disabled", !isEnabled);
}

const rowsOfParents = new WeakMap();

// Gives `parent` a child for each item. `make` is a template's id, or a function that gives a row with a `root`.
export function showList(parent, items, make, update, keyOf = (item, index) => index) {
  const before = rowsOfParents.get(parent) ?? new Map();
  const makeRow = typeof make === "string" ? () => fromTemplate(make) : make;
  const rows = new Map(items.map((item, index) => {
    const key = keyOf(item, index);
    return [key, before.get(key) ?? makeRow(item, index)];
  }));
  rowsOfParents.set(parent, rows);
  for (const [key, row] of before) {
    if (rows.has(key)) continue;
    row.root.remove();
    row.close?.();
  }
  [...rows.values()].forEach((row, index) => {
    if (parent.children[index] !== row.root) parent.insertBefore(row.root, parent.children[index] ?? null);
    update(row, items[index], index);
  });
}

// A label is { text, icon, tone }, so that no state is told by its colour alone.
export function showLabels(parent, ...labels) {
  showList(parent, labels, "label", (row, { text, icon, tone }) => {
    setText(row.text, text);
    row.root.dataset.tone = tone;
    if (row.icon.getAttribute("href") !== `#icon-${icon}`) row.icon.setAttribute("href", `#icon-${icon}`);
  });
}

// Rejects if the blob is no picture.
export async function showPicture(image, blob) {
  const url = URL.createObjectURL(blob);
  try {
    await new Promise((resolve, reject) => {
      image.onload = resolve;
      image.onerror = () => reject(new Error("The picture is damaged."));
      image.src = url;
    });
  } finally {
    URL.revokeObjectURL(url);
  }
}

// Ends early, and without an error, when `signal` is aborted.
export function sleep(milliseconds, signal) {
  return new Promise((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      signal.removeEventListener("abort", wake);
      resolve();
    };
    const timer = setTimeout(wake, signal.aborted ? 0 : milliseconds);
    signal.addEventListener("abort", wake);
  });
}
