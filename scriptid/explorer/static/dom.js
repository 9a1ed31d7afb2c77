// Small helpers for building the page. Text is always added as text, and never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Returns an address relative to this view. Values that are empty or false are left out. */
export function address(path, values) {
  const given = Object.entries(values).filter(([, value]) => value || value === 0);
  return `${path}?${new URLSearchParams(given)}`;
}
