// Fetch this page again every two seconds, and replace the sections that have changed.

const shown = new Map([...document.querySelectorAll("section")].map((x) => [x.id, x.innerHTML]));

async function refresh() {
  const response = await fetch(location.href);
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const section of page.querySelectorAll("section")) {
    if (shown.get(section.id) === section.innerHTML) continue;
    shown.set(section.id, section.innerHTML);
    document.getElementById(section.id).replaceChildren(...section.childNodes);
  }
}

const problem = document.getElementById("problem");
for (;;) {
  await new Promise((resume) => setTimeout(resume, 2000));
  if (document.hidden) continue; // nobody is looking, so the model need not be refitted
  const words = await refresh().then(
    () => "",
    () => "This page is out of date. Is emodist rate still running?",
  );
  if (problem.textContent !== words) problem.textContent = words;
}
