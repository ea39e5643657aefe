// Comforts only: every page works without this file.
"use strict";

const localFormat = new Intl.DateTimeFormat("en-GB", {
  day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit", timeZoneName: "short",
});

// A deadline keeps its stated zone and gains the reader's; any other time is given in the reader's alone.
function showLocalTimes() {
  for (const time of document.querySelectorAll("time[datetime]:not([data-shown])")) {
    const moment = new Date(time.dateTime);
    time.dataset.shown = "";
    if (!("offset" in time.dataset)) {
      time.textContent = localFormat.format(moment);
    } else if (Number(time.dataset.offset) !== -moment.getTimezoneOffset()) {
      const local = document.createElement("span");
      local.className = "muted";
      local.textContent = ` (your time: ${localFormat.format(moment)})`;
      time.append(local);
    }
  }
}
showLocalTimes();
document.addEventListener("htmx:afterSwap", showLocalTimes);

// A fetched page is parsed as if scripts were off. Its unseen, required checkboxes would block their forms.
function dropNoscripts() {
  document.querySelectorAll("main noscript").forEach((each) => each.remove());
}
document.addEventListener("htmx:afterSwap", dropNoscripts);

// A hidden tab asks for no updates.
document.addEventListener("htmx:beforeRequest", (event) => document.hidden && event.preventDefault());

// An update must not move the reader's focus. htmx restores it only for elements that have an id.
let focusedLink = null;
document.addEventListener("htmx:beforeSwap", (event) => {
  focusedLink = event.detail.target.contains(document.activeElement) ? document.activeElement.href : null;
});
document.addEventListener("htmx:afterSwap", () => {
  if (focusedLink && document.activeElement === document.body) {
    [...document.querySelectorAll("[data-live] a")].find((link) => link.href === focusedLink)?.focus({ preventScroll: true });
  }
});

// Nor must it scroll a wide table back, or close what the reader has opened.
const liveParts = (selector) => [...document.querySelectorAll(`[data-live] :is(${selector})`)];
let scrolled = [];
let opened = [];
document.addEventListener("htmx:beforeSwap", () => {
  scrolled = liveParts(".table, .by-metric").map((part) => part.scrollLeft);
  opened = liveParts("details[open] > summary").map((summary) => summary.textContent);
});
document.addEventListener("htmx:afterSwap", () => {
  liveParts(".table, .by-metric").forEach((part, index) => (part.scrollLeft = scrolled[index] ?? 0));
  for (const summary of liveParts("summary")) summary.parentElement.open ||= opened.includes(summary.textContent);
});

for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    const zone = event.target.closest?.(".drop");
    if (!zone) return;
    event.preventDefault();
    zone.classList.toggle("over", type === "dragover");
    if (type === "drop" && event.dataTransfer.files.length) {
      zone.querySelector("input").files = event.dataTransfer.files;
      forgetChecks();
    }
  });
}

// What was said of one file, in one track, does not hold for another.
function forgetChecks() {
  document.querySelectorAll("[data-about-upload], .upload.notice").forEach((each) => each.remove());
}
document.addEventListener("change", (event) => event.target.matches("[type=file], [name=place]") && forgetChecks());

// The second click would cancel the answer to the first, which may be the only showing of a token.
const DOUBLE_CLICK_MS = 1000;
let lastPress = null;
function isSecondClick({ submitter, timeStamp }) {
  if (lastPress?.submitter === submitter && timeStamp - lastPress.timeStamp < DOUBLE_CLICK_MS) return true;
  lastPress = { submitter, timeStamp };
  return false;
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) {
    event.preventDefault();
  } else if ([...form.querySelectorAll("input[type=file]")].some((input) => input.files.length)) {
    event.preventDefault();
    upload(form, event.submitter);
  } else if (form.method === "post" && isSecondClick(event)) {
    event.preventDefault();
  }
});

function upload(form, submitter) {
  const data = new FormData(form, submitter);
  const buttons = form.querySelectorAll("button");
  form.querySelector(".upload")?.remove();
  const status = Object.assign(document.createElement("div"), { className: "upload", role: "status" });
  const bar = Object.assign(document.createElement("progress"), { ariaLabel: "Upload", value: 0 });
  const words = Object.assign(document.createElement("small"), { textContent: "Uploading…" });
  status.append(bar, words);
  form.append(status);
  buttons.forEach((button) => (button.disabled = true));
  const enableButtons = () => buttons.forEach((button) => (button.disabled = false));

  const request = new XMLHttpRequest();
  request.open("POST", submitter?.getAttribute("formaction") || form.getAttribute("action") || location.href);
  request.setRequestHeader("HX-Request", "true");
  request.responseType = "document";
  request.upload.onprogress = (event) => (bar.value = event.loaded / event.total);
  request.upload.onload = () => (words.textContent = "Uploaded. Reading it…");
  request.onloadend = async () => {
    const next = request.getResponseHeader("HX-Redirect");
    const page = request.response?.querySelector("main");
    if (next) {
      // Back may bring this page again, exactly as it was left.
      addEventListener("pageshow", () => status.remove(), { once: true });
      addEventListener("pageshow", enableButtons, { once: true });
      return location.assign(next);
    }
    if (page) return showAnswer(page);
    const stale = await dropStaleFiles(form);
    if (stale.length) {
      forgetChecks();
      status.textContent = `${stale.join(", ")} changed after you chose it, so nothing was sent. Choose it again.`;
    } else if (request.status === 413) {
      status.textContent = "The upload is too large. Send it as a zip or gzip file.";
    } else {
      status.textContent = "The upload did not get through. Check your connection and send it again.";
    }
    status.className = "upload notice bad";
    enableButtons();
  };
  request.send(data);
}

// A browser refuses to read a file that was saved again, or moved, after it was chosen. Gives their names.
async function dropStaleFiles(form) {
  const names = [];
  for (const input of form.querySelectorAll("input[type=file]")) {
    for (const file of [...input.files]) {
      await file.arrayBuffer().catch(() => {
        names.push(file.name);
        input.value = "";
      });
    }
  }
  return names;
}

// The page came back with something to correct. The chosen files stay chosen.
function showAnswer(page) {
  for (const input of page.querySelectorAll("input[type=file][id]")) {
    const chosen = document.getElementById(input.id)?.files;
    if (chosen) input.files = chosen;
  }
  document.querySelector("main").replaceWith(page);
  showLocalTimes();
  dropNoscripts();
  const notice = page.querySelector("[role=alert], [role=status]") ?? page;
  notice.tabIndex = -1;
  notice.focus();
}

for (const source of document.querySelectorAll("[data-copy]")) {
  if (!navigator.clipboard) break;
  const button = Object.assign(document.createElement("button"), { className: "small", type: "button", textContent: "Copy" });
  button.onclick = () => navigator.clipboard.writeText(source.textContent).then(() => (button.textContent = "Copied"));
  source.after(button);
}
