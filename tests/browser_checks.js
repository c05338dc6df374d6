// Appended to a report by browser.sh. It leaves its verdict as the title of the page.
const problems = [];
const check = (holds, problem) => holds || problems.push(problem);
const overlap = (a, b) =>
  a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 3 && b.top < a.bottom - 3;

function checkLayout(name, plot) {
  const frame = plot.getBoundingClientRect();
  check(frame.width > 300 && frame.height > 80, `${name} is too small`);
  check(plot.querySelector(".x-label").textContent, `${name} has no label on its x axis`);
  check(plot.querySelector("[data-legend]"), `${name} has no legend`);
  const texts = [...plot.querySelectorAll(":scope > g text")];
  texts.forEach((text, k) => {
    const box = text.getBoundingClientRect();
    const inside = box.left >= frame.left - 1 && box.right <= frame.right + 1 &&
      box.top >= frame.top - 1 && box.bottom <= frame.bottom + 1;
    check(inside, `${name} cuts off "${text.textContent}"`);
    for (const other of texts.slice(0, k)) {
      check(!overlap(box, other.getBoundingClientRect()),
        `${name} prints "${text.textContent}" over "${other.textContent}"`);
    }
  });
}

// Presses the button, and parses what it would have saved.
function saved(figure) {
  let text, file;
  window.Blob = function (parts) { text = parts.join(""); };
  URL.createObjectURL = () => "blob:";
  HTMLAnchorElement.prototype.click = function () { file = this.download; };
  figure.querySelector("button").click();
  check(file === `${figure.id}.svg`, `${figure.id} is saved as ${file}`);
  const svg = new DOMParser().parseFromString(text, "image/svg+xml");
  check(!svg.querySelector("parsererror"), `${figure.id} is not saved as valid SVG`);
  return svg;
}

function checkFigure(figure) {
  checkLayout(figure.id, figure.querySelector("svg"));
  const first = '[data-series="0"]';
  check(saved(figure).querySelector(first), `${figure.id} is saved without its data`);
  figure.querySelector("[data-legend]").dispatchEvent(new MouseEvent("click"));
  check(figure.querySelector(first).getBoundingClientRect().width === 0, `${figure.id} hides nothing`);
  check(!saved(figure).querySelector(first), `${figure.id} saves what is hidden`);
}

addEventListener("securitypolicyviolation", (event) => problems.push(`loads ${event.blockedURI}`));
addEventListener("load", () => {
  check(!window.injected && !document.querySelector("img, b"), "a name was read as markup");
  check(document.body.textContent.includes(expectedText), `lacks ${expectedText}`);
  check(!document.querySelector("[src], [href]"), "refers to another file");
  check(performance.getEntriesByType("resource").length === 0, "loads another file");
  check(document.documentElement.scrollWidth <= innerWidth, "scrolls sideways");
  const figures = document.querySelectorAll("figure");
  check(figures.length >= 3, "has too few plots");
  figures.forEach(checkFigure);
  document.title = problems.length ? `FAILED: ${problems.join("; ")}` : "PASSED";
});
