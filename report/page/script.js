"use strict";

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

function makeSortable(table) {
  const body = table.tBodies[0];
  const headers = [...table.tHead.rows[0].cells];
  headers.forEach((header, column) => {
    if (!header.textContent) return;
    const figures = header.classList.contains("figure");
    const value = (row) => Number(row.cells[column].dataset.value ?? -Number.MAX_VALUE);
    const text = (row) => row.cells[column].textContent;
    const ascending = figures ? (a, b) => value(a) - value(b) : (a, b) => text(a).localeCompare(text(b), "en", { numeric: true });
    const sort = () => {
      const down = header.ariaSort ? header.ariaSort === "ascending" : figures;
      headers.forEach((other) => (other.ariaSort = null));
      header.ariaSort = down ? "descending" : "ascending";
      body.append(...[...body.rows].sort((a, b) => (down ? ascending(b, a) : ascending(a, b))));
    };
    header.replaceChildren(element("button", { textContent: header.textContent, onclick: sort }));
  });
}

function makeSearchable(table) {
  const rows = [...table.tBodies[0].rows];
  const box = element("input", { type: "search", placeholder: "Search", ariaLabel: "Search this table" });
  const count = element("span", { className: "muted", ariaLive: "polite" });
  box.oninput = () => {
    const wanted = box.value.trim().toLowerCase();
    for (const row of rows) {
      row.hidden = ![...row.cells].some((cell) => cell.textContent.toLowerCase().includes(wanted));
    }
    count.textContent = wanted && `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows`;
  };
  const bar = element("div", { className: "search" });
  bar.append(box, count);
  table.parentElement.before(bar);
}

function makeZoomable(flame) {
  const root = flame.querySelector(".frame");
  const parentOf = (frame) => frame.parentElement.closest(".frame");
  let current = root;
  root.firstChild.tabIndex = 0;

  const describe = (event) => {
    const button = event.target.closest("button");
    if (button) flame.querySelector("figcaption").textContent = button.ariaLabel;
  };
  const focus = (frame) => {
    if (!frame?.offsetParent) return;
    current.firstChild.tabIndex = -1;
    current = frame;
    current.firstChild.tabIndex = 0;
    current.firstChild.focus();
  };
  const zoom = (frame) => {
    flame.querySelectorAll(".zoomed").forEach((old) => old.classList.remove("zoomed"));
    for (let at = frame; at; at = parentOf(at)) at.classList.add("zoomed");
    focus(frame);
  };
  const keys = {
    ArrowUp: () => focus(parentOf(current)),
    ArrowDown: () => focus([...current.querySelectorAll(".frame")].find((frame) => frame.offsetParent)),
    ArrowLeft: () => focus(current.previousElementSibling),
    ArrowRight: () => focus(current.nextElementSibling),
    Escape: () => zoom(root),
  };
  flame.addEventListener("mouseover", describe);
  flame.addEventListener("focusin", describe);
  flame.addEventListener("click", (event) => {
    const button = event.target.closest("button");
    if (button) zoom(button.parentElement);
  });
  flame.addEventListener("keydown", (event) => {
    if (!keys[event.key]) return;
    event.preventDefault();
    keys[event.key]();
  });
}

for (const table of document.querySelectorAll("table")) {
  const rows = table.tBodies[0].rows;
  if (rows.length > 1) makeSortable(table);
  if (rows.length > 5 && table.querySelector("code")) makeSearchable(table);
}
document.querySelectorAll(".flame").forEach(makeZoomable);
