const MOST_PRINTED_ROWS = 60;
const alphabet = new Intl.Collator(undefined, { numeric: true });

// Numbers come before text, and empty cells stay last in either direction.
function compare(a, b, direction) {
  const kind = (cell) => ("value" in cell.dataset ? 0 : cell.textContent ? 1 : 2);
  if (kind(a) !== kind(b)) return kind(a) - kind(b);
  return direction * (kind(a) ? alphabet.compare(a.textContent, b.textContent) : a.dataset.value - b.dataset.value);
}

for (const header of document.querySelectorAll("thead th")) {
  header.addEventListener("click", () => {
    const direction = header.ariaSort === "ascending" ? -1 : 1;
    const body = header.closest("table").tBodies[0];
    const column = header.cellIndex;
    for (const other of header.parentElement.cells) other.ariaSort = null;
    header.ariaSort = direction > 0 ? "ascending" : "descending";
    body.append(...[...body.rows].sort((a, b) => compare(a.cells[column], b.cells[column], direction)));
  });
}

// Paper cannot be unfolded, so it gets every short table, and the long ones that the reader opened.
addEventListener("beforeprint", () => {
  const folded = [...document.querySelectorAll("details:not([open])")].filter(
    (details) => details.querySelector("tbody").rows.length <= MOST_PRINTED_ROWS,
  );
  for (const details of folded) details.open = true;
  addEventListener("afterprint", () => folded.forEach((details) => (details.open = false)), { once: true });
});
