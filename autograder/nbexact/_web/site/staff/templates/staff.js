// Find, filter and sort the class, and keep it up to date while students are working.
const find = document.querySelector("#find");
const only = document.querySelector("#only");
const headings = [...document.querySelectorAll(".class th")];
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function filter() {
  const words = plain(find.value).split(/\s+/);
  const rows = [...document.querySelector("#rows").rows];
  for (const row of rows) {
    const text = plain(row.dataset.find);
    const isKept = !only.value || row.dataset.is.split(" ").includes(only.value);
    row.hidden = !(isKept && words.every((word) => text.includes(word)));
  }
  document.querySelector("#shown").textContent = rows.filter((row) => !row.hidden).length;
}

function sort() {
  const heading = headings.find((each) => each.ariaSort);
  if (!heading) return;
  const body = document.querySelector("#rows");
  const sign = heading.ariaSort === "ascending" ? 1 : -1;
  const key = (row) => row.cells[heading.cellIndex].dataset.order;
  // Rows with no value stay last in both directions.
  body.append(...[...body.rows].sort((a, b) => !key(a) - !key(b) || sign * (key(a) - key(b))));
}

async function update() {
  const parts = [...document.querySelectorAll("[data-live]")];
  // Replacing the rows would take the focus from someone who is going through them.
  if (document.hidden || parts.some((part) => part.querySelector(":focus-visible"))) return;
  const reply = await fetch(location.pathname);
  if (!reply.ok) throw new Error(reply.statusText);
  const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
  for (const part of parts) part.replaceWith(fresh.getElementById(part.id));
  filter();
  sort();
}

async function keepUp() {
  const stale = document.querySelector("#stale");
  stale.hidden = await update().then(() => true, () => false);
  setTimeout(keepUp, 30_000);
}

if (find) {
  find.addEventListener("input", filter);
  only.addEventListener("input", filter);
  for (const heading of headings) {
    heading.querySelector("button").addEventListener("click", () => {
      const order = heading.ariaSort === "ascending" ? "descending" : "ascending";
      for (const other of headings) other.ariaSort = other === heading ? order : null;
      sort();
    });
  }
  addEventListener("pageshow", filter);
  if (document.querySelector("#stale")) setTimeout(keepUp, 30_000);
}
