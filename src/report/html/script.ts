/** Adds sorting and the layer picker. The page is complete without it. */
export const SCRIPT = `
for (const header of document.querySelectorAll("th[data-sortable]")) {
  const button = document.createElement("button");
  button.append(...header.childNodes);
  header.append(button);
  button.addEventListener("click", () => {
    const sign = header.ariaSort === "ascending" ? -1 : 1;
    for (const other of header.parentElement.children) other.ariaSort = null;
    header.ariaSort = sign > 0 ? "ascending" : "descending";
    const key = (row) => {
      const cell = row.cells[header.cellIndex];
      return cell.dataset.value ? Number(cell.dataset.value) : cell.textContent;
    };
    const compare = (a, b) => (typeof a === "number" ? a - b : a.localeCompare(b));
    const body = header.closest("table").tBodies[0];
    body.append(...[...body.rows].sort((a, b) => sign * compare(key(a), key(b))));
  });
}

for (const picker of document.querySelectorAll(".picker")) {
  const frames = JSON.parse(picker.dataset.frames);
  const figure = picker.closest("figure");
  const slider = picker.querySelector("input");
  const dots = figure.querySelectorAll(".movable > *");
  const show = () => {
    const { name, caption, xy } = frames[slider.value];
    picker.querySelector("output").textContent = name;
    slider.ariaValueText = name;
    figure.querySelector("figcaption").textContent = caption;
    dots.forEach((dot, i) => {
      dot.setAttribute("transform", "translate(" + xy[2 * i] + "," + xy[2 * i + 1] + ")");
    });
  };
  slider.addEventListener("input", show);
  picker.hidden = false;
}
`;
