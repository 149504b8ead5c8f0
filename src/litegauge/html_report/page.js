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
headers.forEach((header, column) => header.addEventListener("click", () => {
  const isText = header.classList.contains("words");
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
}));
headers[0]?.setAttribute("aria-sort", "ascending");

addEventListener("beforeprint", () => {
  document.querySelectorAll("details").forEach((each) => { each.open = true; });
});
