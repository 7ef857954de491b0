// Send forms in the background. A secret is never sent back, so a reload would lose a typed one.
import { refresh, schedule, showOffline } from "./live.js";
import { morph, parsed } from "./morph.js";

const TYPING_PAUSE = 700;
let checks = 0;
let typing;
let pressed = Promise.resolve();

async function send(form, fields) {
  const answer = await fetch(form.getAttribute("action"), {
    method: "POST",
    body: new URLSearchParams(fields),
  });
  return [answer, parsed(await answer.text())];
}

async function submitSheet(form, button) {
  checks += 1;
  clearTimeout(typing);
  form.querySelector(".verdict").textContent = "One moment…";
  form.querySelector(".verdict").classList.remove("failed");
  const [answer, page] = await send(form, new FormData(form, button));
  const [main, fresh] = [document, page].map((one) => one.querySelector("main"));
  if (new URL(answer.url).pathname !== location.pathname) return location.assign(answer.url);
  if (answer.redirected) {
    main.replaceChildren(...fresh.childNodes);
    main.querySelector(".flash")?.focus();
  } else if (!answer.ok && !page.querySelector("[data-sheet]")) {
    // A notice in the place of the form, which must keep what was typed.
    form.querySelector(".verdict").replaceChildren();
    form.querySelector(".ending .error").textContent =
      fresh?.querySelector("[role=alert], h2")?.textContent ?? "The device could not do that.";
  } else {
    morph(main, fresh);
    if (!answer.ok) form.querySelector("[aria-invalid]")?.focus();
  }
  schedule();
}

async function submitQuietly(form, button) {
  const input = document.getElementById("text");
  const [fields, typed] = [new FormData(form, button), input.value];
  if (form.contains(input)) input.value = "";
  // The pressed button is about to go. On a phone, though, this would bring up the keyboard.
  if (!matchMedia("(pointer: coarse)").matches) input.focus({ preventScroll: true });
  try {
    const [answer] = await send(form, fields);
    if (!answer.ok) location.reload();
  } catch (error) {
    input.value ||= typed;
    throw error;
  }
  refresh(true);
}

async function check(form) {
  const mine = ++checks;
  const fields = new FormData(form);
  fields.set("do", "check");
  const [answer, page] = await send(form, fields);
  await pressed; // a message that moves a button would make a click on it miss
  if (mine !== checks || !answer.ok) return;
  for (const part of form.querySelectorAll("[data-mistake], [aria-describedby][id]")) {
    const fresh = page.getElementById(part.id);
    if (!fresh) continue;
    if (part.matches("[data-mistake]")) morph(part, fresh);
    else part.ariaInvalid = fresh.getAttribute("aria-invalid");
  }
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.matches("[data-sheet], [data-quiet]")) return;
  event.preventDefault();
  if (form.matches("[data-sheet].sending")) return;
  form.classList.add("sending");
  try {
    await (form.matches("[data-sheet]") ? submitSheet : submitQuietly)(form, event.submitter);
    showOffline(false);
  } catch {
    form.querySelector(".verdict")?.replaceChildren();
    showOffline(true);
  } finally {
    form.classList.remove("sending");
  }
});

document.addEventListener("change", ({ target: { form } }) => {
  if (form?.matches("[data-sheet]:not(.sending)")) check(form).catch(() => {});
});

document.addEventListener("input", ({ target: { form } }) => {
  if (!form?.matches("[data-sheet]:not(.sending)")) return;
  form.querySelector(".verdict").replaceChildren(); // it was of other values
  clearTimeout(typing);
  typing = setTimeout(() => check(form).catch(() => {}), TYPING_PAUSE);
});

// Enter saves, where a browser would press the form's first button.
document.addEventListener("keydown", (event) => {
  const save = event.target.closest("[data-sheet]")?.querySelector(".primary");
  if (event.key !== "Enter" || event.isComposing || !save || !event.target.matches("input")) return;
  event.preventDefault();
  save.form.requestSubmit(save);
});

document.addEventListener("pointerdown", () => {
  pressed = new Promise((done) => {
    for (const end of ["pointerup", "pointercancel"]) {
      document.addEventListener(end, () => setTimeout(done, 50), { once: true });
    }
  });
});
