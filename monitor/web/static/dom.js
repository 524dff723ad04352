/**
 * Makes an element. Strings among the children stay text, with control
 * characters made visible: this is the only way that users' text enters the page.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {...(Node | string | false | undefined)} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  fill(made, ...children);
  return made;
}

/**
 * Replaces an element's children as element() would add them.
 * @param {Element} parent
 * @param {...(Node | string | false | undefined)} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flatMap((child) => (typeof child === "string" ? visible(child) : child || [])));
}

/**
 * Gives a parent these children, touching nothing if it has them already, so
 * that focus and a click in progress survive.
 * @param {Element} parent
 * @param {Element[]} children
 */
export function arrange(parent, children) {
  for (const child of [...parent.children]) if (!children.includes(child)) child.remove();
  children.forEach((child, i) => {
    if (parent.children[i] !== child) parent.insertBefore(child, parent.children[i] ?? null);
  });
}

/** @param {string} text */
export function visible(text) {
  return text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, (character) => {
    const code = character.charCodeAt(0).toString(16);
    return character === "\n" ? "\\n" : code.length > 2 ? `\\u${code.padStart(4, "0")}` : `\\x${code.padStart(2, "0")}`;
  });
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {Record<string, string>} attributes
 * @param {string} text
 * @param {() => void} action
 */
export function button(attributes, text, action) {
  const made = element("button", attributes, text);
  made.addEventListener("click", action);
  return made;
}
