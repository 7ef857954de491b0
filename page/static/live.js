// Keep each part with `data-live` up to date, as many milliseconds apart as that says.
// Short requests, since an open stream would hold one of the device's threads for each tab.
import { morph, parsed } from "./morph.js";

const PATIENCE = 15000;
const root = document.documentElement;
let timer;
let latest = 0;

export function showOffline(isOffline) {
  document.getElementById("offline").hidden = !isOffline;
}

export async function refresh(toTheEnd = false) {
  const mine = ++latest;
  clearTimeout(timer);
  try {
    const options = { headers: { "X-Live": "1" }, signal: AbortSignal.timeout(PATIENCE) };
    const answer = await fetch(parts()[0]?.dataset.from ?? location.href, options);
    const page = parsed(await answer.text());
    if (mine !== latest) return;
    if (answer.redirected) return location.assign(answer.url); // no longer paired
    showOffline(!answer.ok);
    update(page, toTheEnd);
  } catch {
    if (mine !== latest) return;
    showOffline(true);
  }
  schedule();
}

export function schedule() {
  const pauses = parts().map((part) => Number(part.dataset.live));
  clearTimeout(timer);
  if (pauses.length && !document.hidden) timer = setTimeout(refresh, Math.min(...pauses));
}

function parts() {
  return [...document.querySelectorAll("[data-live]")];
}

function update(page, toTheEnd) {
  const height = root.scrollHeight;
  const wasAtTheEnd = height - root.scrollTop - root.clientHeight < 80;
  for (const part of parts()) {
    const fresh = page.getElementById(part.id);
    if (fresh) morph(part, fresh);
  }
  if (toTheEnd || (wasAtTheEnd && root.scrollHeight > height)) follow();
}

function follow() {
  if (document.querySelector("[data-follow]")) root.scrollTop = root.scrollHeight;
}

document.addEventListener("visibilitychange", () => {
  if (!document.hidden && parts().length) refresh();
});
follow();
schedule();
