// Bring a part of the page up to date, and leave focus, typed text and open details as they are.

export function parsed(html) {
  return new DOMParser().parseFromString(html, "text/html");
}

export function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  if (old.nodeName !== "SELECT") return morphChildren(old, fresh);
  const chosen = fresh.value; // it changes as the options leave
  old.replaceChildren(...fresh.childNodes);
  old.value = chosen;
}

function morphChildren(old, fresh) {
  const unused = [...old.children];
  const pairs = [...fresh.childNodes].map((node) => {
    const at = unused.findIndex((one) => kind(one) === kind(node));
    return [at < 0 ? null : unused.splice(at, 1)[0], node];
  });
  unused.forEach((node) => node.remove());
  let next = old.firstChild;
  for (const [kept, node] of pairs) {
    // Text makes way, since an element that is moved loses its focus.
    while (next && next.nodeType !== Node.ELEMENT_NODE && !next.isEqualNode(node)) next = drop(next);
    if (kept ? kept === next : node.isEqualNode(next) && node.nodeType === Node.TEXT_NODE) {
      next = next.nextSibling;
    } else {
      old.insertBefore(kept ?? node, next);
    }
    if (kept) morph(kept, node);
  }
  while (next) next = drop(next);
}

function drop(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

function kind(node) {
  return [node.nodeName, node.getAttribute?.("id"), node.getAttribute?.("name")].join();
}
