"use strict";

// Without this script the page is whole, and the browser shows each <title> on hover.
const tip = document.getElementById("tip");
for (const title of document.querySelectorAll("svg title")) {
  title.parentNode.dataset.tip = title.textContent;
  title.remove();
}
function point(event) {
  const text = event.target.dataset?.tip;
  tip.hidden = !text;
  if (!text) return;
  tip.textContent = text;
  tip.style.left = "0";
  const room = document.documentElement.clientWidth - tip.offsetWidth - 8;
  tip.style.left = `${Math.max(4, Math.min(event.clientX + 12, room))}px`;
  tip.style.top = `${Math.max(4, event.clientY - tip.offsetHeight - 10)}px`;
}
addEventListener("pointermove", point);
addEventListener("pointerdown", point);
addEventListener("scroll", () => { tip.hidden = true; });

const headers = [...document.querySelectorAll("#ops th")];
function sortBy(header) {
  const column = header.cellIndex;
  const isText = "words" in header.dataset;
  const was = header.getAttribute("aria-sort");
  // A figure is most often wanted largest first.
  const ascending = was ? was === "descending" : isText || column === 0;
  headers.forEach((each) => each.removeAttribute("aria-sort"));
  header.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  const body = document.querySelector("#ops tbody");
  const words = new Intl.Collator("en", { numeric: true });
  const rows = [...body.rows].map((row) => [row.cells[column].dataset.key, row]);
  rows.sort(([a], [b]) => {
    if (a === undefined || b === undefined) return (a === undefined) - (b === undefined);
    return (isText ? words.compare(a, b) : a - b) * (ascending ? 1 : -1);
  });
  body.replaceChildren(...rows.map(([, row]) => row));
}
headers.forEach((header) => header.addEventListener("click", () => sortBy(header)));
headers[0]?.setAttribute("aria-sort", "ascending");

// A table that is too wide gets smaller type. If that is not enough, it becomes a list in which
// each figure has its column's name.
const tables = [...document.querySelectorAll(".grid")];
for (const table of tables) {
  const [names, ...rows] = table.rows;
  for (const cell of rows.flatMap((row) => [...row.cells])) {
    cell.dataset.label = names.cells[cell.cellIndex].textContent;
  }
}
let fittedWidth = 0;
function fitTables() {
  fittedWidth = innerWidth;
  tables.forEach((table) => table.classList.remove("tight", "listed"));
  for (const remedy of ["tight", "listed"]) {
    const tooWide = tables.filter((table) => table.offsetWidth > table.parentNode.offsetWidth);
    tooWide.forEach((table) => table.classList.add(remedy));
  }
}
fitTables();
addEventListener("resize", () => innerWidth !== fittedWidth && fitTables());
addEventListener("toggle", fitTables, true);

addEventListener("beforeprint", () => {
  document.querySelectorAll("details").forEach((each) => { each.open = true; });
});
