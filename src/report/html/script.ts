import { LIGHT } from "../palette.js";

/** Adds the filters, the layer picker, and saving and copying. The page reads well without it. */
export const SCRIPT = `
for (const filters of document.querySelectorAll(".filters")) {
  const scroller = filters.nextElementSibling;
  const body = scroller.querySelector("tbody");
  const rows = [...body.rows];
  filters.addEventListener("change", () => {
    const chosen = [...filters.querySelectorAll("select:not(.order), input:checked")];
    const tags = chosen.map((control) => control.value).filter(Boolean);
    const ordered = filters.querySelector(".order").value.split(" ").map((i) => rows[i]);
    const kept = ordered.filter((row) => tags.every((tag) => row.dataset.tags.split(" ").includes(tag)));
    body.replaceChildren(...kept);
    filters.querySelector("output").textContent = kept.length;
    scroller.scrollTop = 0;
  });
}

for (const picker of document.querySelectorAll(".picker")) {
  const frames = JSON.parse(picker.dataset.frames);
  const figure = picker.closest("figure");
  const slider = picker.querySelector("input");
  const dots = figure.querySelectorAll(".movable > *");
  slider.addEventListener("input", () => {
    const { name, title, caption, xy } = frames[slider.value];
    picker.querySelector("output").textContent = name;
    slider.ariaValueText = name;
    figure.querySelector("figcaption").textContent = caption;
    figure.querySelector("desc").textContent = figure.dataset.title = title;
    dots.forEach((dot, i) => {
      dot.setAttribute("transform", "translate(" + xy[2 * i] + "," + xy[2 * i + 1] + ")");
    });
  });
}

const LIGHT = ${JSON.stringify(LIGHT)};

// The figure as it is now, in light colours, inside the frame that its file in the folder has.
function svgOf(figure) {
  const { frame, title } = figure.dataset;
  const svg = new DOMParser().parseFromString(frame, "image/svg+xml").documentElement;
  if (title) svg.querySelector("text").textContent = title;
  svg.append(...figure.querySelector("svg").cloneNode(true).children);
  for (const element of svg.querySelectorAll("*")) {
    for (const attribute of element.attributes) {
      attribute.value = attribute.value.replace(/^var\\(--(\\w+)\\)$/, (_, name) => LIGHT[name]);
    }
  }
  return "data:image/svg+xml," + encodeURIComponent(new XMLSerializer().serializeToString(svg));
}

// Three pixels for each of the drawing's, which is enough for print.
async function pngOf(figure) {
  const image = new Image();
  image.src = svgOf(figure);
  await image.decode();
  const canvas = document.createElement("canvas");
  canvas.width = 3 * image.width;
  canvas.height = 3 * image.height;
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL();
}

for (const button of document.querySelectorAll("[data-save]")) {
  button.addEventListener("click", async () => {
    const figure = button.closest("figure");
    const link = document.createElement("a");
    link.download = figure.dataset.name + "." + button.dataset.save;
    link.href = button.dataset.save === "png" ? await pngOf(figure) : svgOf(figure);
    link.click();
  });
}

// Browsers may refuse the clipboard API to a local file, but still allow the copy command.
// If that fails too, the text is left selected.
async function copy(source) {
  try {
    await navigator.clipboard.writeText(source.textContent);
    return true;
  } catch {
    getSelection().selectAllChildren(source);
    const asPlainText = (event) => {
      event.clipboardData.setData("text/plain", source.textContent);
      event.preventDefault();
    };
    document.addEventListener("copy", asPlainText);
    const isCopied = document.execCommand("copy");
    document.removeEventListener("copy", asPlainText);
    return isCopied;
  }
}

for (const button of document.querySelectorAll("[data-copied]")) {
  const status = button.parentElement.querySelector("output");
  button.addEventListener("click", async () => {
    const isCopied = await copy(button.parentElement.previousElementSibling);
    status.textContent = isCopied ? button.dataset.copied : button.dataset.refused;
  });
  button.addEventListener("blur", () => status.replaceChildren());
}

for (const control of document.querySelectorAll("[hidden]")) control.hidden = false;
`;
