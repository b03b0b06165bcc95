// The rating page. It moves on only when the server has said that the answer is saved.

const element = (id) => document.getElementById(id);
const form = document.querySelector("form");
const scales = [...document.querySelectorAll(".scale")];
const listInputs = (scale) => [...scale.querySelectorAll("input")];
const getField = (scale) => form.elements[listInputs(scale)[0].name];
const isAnswered = (scale) => listInputs(scale)[0].validity.valid;

let task = null; // the one on the screen
let busy = false;
let sign = ""; // a minus that has been typed, and waits for its digit

async function ask(address, options) {
  let response;
  try {
    response = await fetch(address, { ...options, signal: AbortSignal.timeout(15000) });
  } catch {
    throw new Error("The server does not answer. Is emodist rate still running?");
  }
  if (response.status === 404) throw new Error("This link no longer works. Ask for a new one.");
  const reply = await response.json().catch(() => ({}));
  if (!reply.task) throw new Error(reply.error ?? `The server refused (${response.status}).`);
  return reply;
}

/** One request at a time. If it fails, the page keeps the text and what was entered. */
async function exchange(address, options, failure) {
  if (busy) return null;
  busy = true;
  element("problem").textContent = "";
  try {
    const reply = await ask(address, options);
    show(reply.task);
    return reply;
  } catch (error) {
    complain(`${failure} ${error.message}`);
    return null;
  } finally {
    busy = false;
  }
}

function load(number) {
  return exchange(number ? `task?number=${number}` : "task", {}, "The text could not be loaded.");
}

async function save(scores) {
  if (!task?.text) return;
  const { number, revision } = task;
  const body = JSON.stringify({ number, revision, scores });
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body };
  const reply = await exchange("answer", options, "Not saved. Try again.");
  if (reply?.stale) {
    complain(
      "Not saved: this text was answered in another tab, as shown here. " +
        "Save to keep that answer, or change it first.",
    );
  } else if (reply && !element("note").textContent) {
    element("note").textContent = `Text ${number} is ${scores ? "saved" : "skipped"}.`;
  }
}

function complain(words) {
  element("problem").textContent = words;
  element("problem").scrollIntoView({ block: "nearest" });
}

/** By most of its letters. A browser goes by the first, which in a post is often a handle's. */
function isRightToLeft(text) {
  const words = text.replace(/(@|https?:)\S+/g, "");
  const count = (letters) => words.match(letters)?.length ?? 0;
  return 2 * count(/[\p{sc=Arab}\p{sc=Hebr}\p{sc=Syrc}\p{sc=Thaa}]/gu) > count(/\p{L}/gu);
}

function show(next) {
  task = next;
  sign = "";
  const finished = task.text === null;
  element("place").textContent = finished ? "Finished" : `Text ${task.number} of ${task.total}`;
  element("bar").max = task.total || 1;
  element("bar").value = task.number - 1;
  element("words").textContent = task.text;
  element("text").dir = isRightToLeft(task.text ?? "") ? "rtl" : "auto";
  for (const id of ["task", "skip", "none", "save", "keys"]) {
    element(id)?.toggleAttribute("hidden", finished);
  }
  element("finished").hidden = !finished;
  element("back").disabled = task.number === 1;
  element("note").textContent =
    { completed: "This is your earlier answer.", skipped: "You skipped this text." }[task.status] ??
    "";
  form.reset();
  task.scores?.forEach((score, at) => (getField(scales[at]).value = score));

  // A screen reader reads what has the focus, and only if the focus has moved.
  document.activeElement.blur();
  element(finished ? "finished" : "text").focus();
  element("text").scrollTop = 0;
  scrollTo(0, 0);
}

function focusScale(at) {
  const inputs = scales[at] ? listInputs(scales[at]) : [element("save")];
  (inputs.find((input) => input.checked) ?? inputs[0]).focus();
}

/** The line that typed numbers go to. Past the last one is the row of buttons. */
function findLine() {
  const focused = document.activeElement;
  if (focused.closest(".actions")) return scales.length;
  return Math.max(scales.indexOf(focused.closest(".scale")), 0);
}

function typeScore(key) {
  const at = findLine();
  const value = key === "+" ? "10" : sign + key;
  sign = "";
  if (!scales[at]) return false;
  const [first, ...others] = listInputs(scales[at]);
  if (first.type === "number") {
    first.focus(); // and the key goes into it
    first.select();
    return false;
  }
  const input = [first, ...others].find((x) => x.value === value);
  if (input) {
    input.checked = true;
    focusScale(at + 1);
  }
  return true;
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (busy || !task?.text) return;
  const open = scales.findIndex((scale) => !isAnswered(scale));
  if (open < 0) return save(scales.map((scale) => Number(getField(scale).value)));
  focusScale(open);
  complain(`Give a score on the scale for ${scales[open].querySelector(".name").textContent}.`);
});

const actions = {
  back: () => task?.number > 1 && load(task.number - 1),
  skip: () => save(null),
  none: () => save(scales.map(() => Number(element("none").dataset.floor))),
};
for (const [id, action] of Object.entries(actions)) {
  // The second half of a double click would answer a text that nobody has read.
  element(id)?.addEventListener("click", (event) => event.detail < 2 && action());
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || !task) return;
  const key = event.key.toLowerCase();
  const isTyping = event.target.type === "number";
  const button = element({ b: "back", s: "skip", n: "none" }[key]);
  if (event.repeat && (button || key === "enter" || /^\d$/.test(key))) {
    // A key that is held down counts once.
  } else if (button) {
    button.click();
  } else if (key === "enter" && !event.target.closest("button, a")) {
    const at = findLine();
    if (isTyping && at < scales.length - 1 && isAnswered(scales[at])) focusScale(at + 1);
    else form.requestSubmit();
  } else if (isTyping || !task.text) {
    return;
  } else if (key === "backspace") {
    focusScale(Math.max(findLine() - 1, 0));
  } else if (key === "-" && form.querySelector("[type=radio]")) {
    sign = key;
  } else if (!/^[\d+-]$/.test(key) || !typeScore(key)) {
    return;
  }
  event.preventDefault();
});

// Another tab may have answered the text that this one shows.
addEventListener("focus", async () => {
  const shown = task;
  if (busy || shown?.status !== "open" || scales.some(isAnswered)) return;
  const reply = await ask("task").catch(() => null);
  if (reply && !busy && task === shown && reply.task.text !== shown.text) show(reply.task);
});

load();
