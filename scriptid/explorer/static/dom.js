// Small helpers for building the page. Text is always added as text, and never as markup.

export const byId = (id) => document.getElementById(id);

/** Returns a new element with these DOM properties. A child may be an element or a string. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Returns `path` with `values` as its query. Those that are empty or false are left out. */
export function address(path, values) {
  const given = Object.entries(values).filter(([, value]) => value || value === 0);
  return `${path}?${new URLSearchParams(given)}`;
}
