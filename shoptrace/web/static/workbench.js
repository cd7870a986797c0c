// Keys and small comforts. Every page works without them.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (event.target.matches("input:not([type=checkbox]), textarea, select")) {
    const isReason = event.target.name === "reason";
    if (event.key === "Escape" || (event.key === "Enter" && isReason)) event.target.blur();
    return;
  }
  const target = event.key && document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  if (!target) return;
  event.preventDefault();
  if (target.matches("input")) target.focus();
  else target.click();
});

document.querySelector("[data-back]")?.addEventListener("click", () => history.back());

document.querySelector("[data-tick-all]")?.addEventListener("click", (event) => {
  const boxes = [...event.currentTarget.form.querySelectorAll("[type=checkbox]")];
  const ticked = boxes.every((box) => box.checked);
  for (const box of boxes) box.checked = !ticked;
  event.currentTarget.form.dispatchEvent(new Event("change"));
});

// Ticks last from page to page of one list. Those of other pages are sent in a hidden field.
for (const form of all("[data-keeps-ticks]")) {
  const filters = [...new URLSearchParams(location.search)];
  const list = `${filters.filter(([name, value]) => value && !["page", "view", "order", "done"].includes(name)).sort()}`;
  const boxes = all("[type=checkbox]", form);
  const elsewhere = form.querySelector("[type=hidden][name=shops]");
  const show = (names) => {
    const others = new Set(names);
    for (const box of boxes) box.checked = others.delete(box.value);
    elsewhere.value = [...others].join("\n");
    form.querySelector("[data-count]").textContent = names.length ? `(${names.length})` : "";
    form.querySelector("[type=reset]").hidden = !names.length;
    sessionStorage.ticks = JSON.stringify({ [list]: names });
  };
  window.addEventListener("pageshow", () => show(JSON.parse(sessionStorage.ticks ?? "{}")[list] ?? []));
  form.addEventListener("reset", () => show([]));
  form.addEventListener("change", () => show(new FormData(form).getAll("shops").join("\n").match(/.+/g) ?? []));
}

// A filter that is picked from its list applies at once. One that keys step through waits for Enter.
let isStepping = false;
for (const form of all(".filters")) {
  const apply = Object.assign(document.createElement("button"), { className: "primary", textContent: "Apply" });
  form.addEventListener("keydown", (event) => {
    isStepping = !["Enter", "Tab", " "].includes(event.key);
    if (event.key !== "Enter" || !apply.isConnected || !event.target.name) return;
    event.preventDefault();
    sessionStorage.focus = event.target.name;
    form.requestSubmit();
  });
  form.addEventListener("change", () => (isStepping ? form.append(apply) : form.requestSubmit()));
  form.addEventListener("reset", () => apply.remove());
  form.elements[sessionStorage.focus]?.focus();
}
for (const type of ["keyup", "pointerdown"]) document.addEventListener(type, () => (isStepping = false));
delete sessionStorage.focus;

// After Back, a browser would put the choice that led away into a page that does not show it.
const choosers = all("form").filter((form) => form.method === "get" && !form.querySelector("[type=checkbox]"));
for (const form of choosers) form.autocomplete = "off";

// What was typed and not saved is never dropped without a question.
const fields = all("input:not([type=hidden], [type=checkbox], [type=radio], [type=password]), textarea, select").filter(
  (field) => field.form?.method === "post" && !("stays" in field.form.dataset),
);
const stored = (field) =>
  field.options ? (field.querySelector("[selected]") ?? field.options[0])?.value : field.defaultValue;
const isUnsaved = (field) => field.value !== stored(field) || "unsaved" in field.form.dataset;
let isSent = false;

window.addEventListener("beforeunload", (event) => {
  if (!isSent && fields.some(isUnsaved)) event.preventDefault();
});

// A decision regroups shops, which takes a moment: show that, and never send it twice.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.method !== "post" || "stays" in form.dataset) return;
  if ((event.submitter?.formMethod || "post") !== "post") return;
  if (form.dataset.ask && !confirm(form.dataset.ask)) return event.preventDefault();
  const dropsText = fields.some((field) => field.form !== form && isUnsaved(field));
  if (isSent || (dropsText && !confirm("Another form on this page has unsaved changes. Drop them?"))) {
    return event.preventDefault();
  }
  const typed = fields.filter((field) => field.type !== "file" && isUnsaved(field));
  const values = typed.map((field) => [fields.indexOf(field), field.name, field.value]);
  if (values.length) sessionStorage.draft = JSON.stringify({ page: location.href, values });
  isSent = true;
  document.body.ariaBusy = "true";
  const notice = Object.assign(document.createElement("p"), { className: "notice waiting", role: "status" });
  const began = Date.now();
  setInterval(() => {
    const seconds = Math.round((Date.now() - began) / 1000);
    notice.textContent = `Working for ${seconds} s. In a large workspace this can take minutes. There is no need to send it again.`;
    document.body.append(notice);
  }, 2000);
});

// A form that was refused, or that met the sign-in page, is filled in again on the way back.
window.addEventListener("pageshow", (event) => {
  if (event.persisted && isSent) return location.reload();
  if (event.persisted) for (const form of choosers) form.reset();
  const draft = JSON.parse(sessionStorage.draft ?? "{}");
  if (document.querySelector("[data-refused]")) {
    sessionStorage.draft = JSON.stringify({ ...draft, isRefused: true });
    return;
  }
  delete sessionStorage.draft;
  if (!draft.isRefused || draft.page !== location.href) return;
  for (const [index, name, value] of draft.values) {
    if (fields[index]?.name === name) fields[index].value = value;
  }
});

for (const input of all("[data-shop-names]")) {
  const list = Object.assign(document.createElement("datalist"), { id: `names-${input.name}` });
  input.after(list);
  input.setAttribute("list", list.id);
  input.addEventListener("input", async () => {
    const q = input.value;
    const answer = await fetch(`/api/shop-names?${new URLSearchParams({ q })}`).catch(() => null);
    const { names = [] } = answer?.ok ? await answer.json() : {};
    if (q === input.value) list.replaceChildren(...names.map((name) => new Option("", name)));
  });
}

// On a narrow screen a table's rows become blocks, in which each cell names its column.
for (const table of all("table:has(thead)")) {
  const titles = all("thead th", table).map((cell) => cell.textContent.trim());
  for (const cell of all("tbody td:not(:first-child)", table)) {
    cell.toggleAttribute("data-blank", !cell.textContent.trim() && !cell.querySelector("img, input"));
    if (titles[cell.cellIndex]) cell.dataset.label ??= titles[cell.cellIndex];
  }
}

// A notice is told once, not again after a reload.
const address = new URL(location);
if (address.searchParams.has("done")) {
  address.searchParams.delete("done");
  history.replaceState(null, "", address);
}
