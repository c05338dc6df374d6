#include "experiments/report/page.hpp"

#include <mest/version.hpp>

#include "experiments/report/text.hpp"

#include <fmt/format.h>

namespace mest::reporting {
namespace {

// The policy has the browser itself refuse to load anything.
constexpr std::string_view head = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body { font: 15px/1.45 system-ui, Helvetica, Arial, sans-serif; color: #111; background: #fff;
  max-width: 1200px; margin: 0 auto; padding: 28px 24px; overflow-wrap: anywhere;
  display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 14px 40px }
body > * { grid-column: 1 / -1; margin: 0 }
h1 { font-size: 26px; line-height: 1.25 }
h1 small { display: block; font-size: 14px; font-weight: 400; color: #555 }
h2 { font-size: 19px; margin-top: 20px; padding-bottom: 4px; border-bottom: 1px solid #ccc }
.warning { background: #fdf3e1; border-left: 4px solid #D55E00; padding: 8px 14px }
dl { display: flex; flex-wrap: wrap; gap: 8px 32px }
dt, figcaption, footer { font-size: 13.5px; color: #555 }
dd { margin: 0; font-weight: 600 }
.table { overflow: auto; max-height: 40em }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }
th, td { padding: 4px 9px; text-align: right; white-space: nowrap; border-bottom: 1px solid #e6e6e6 }
th { position: sticky; top: 0; background: #f3f5f7 }
.text { text-align: left; white-space: normal; overflow-wrap: normal }
figure, .narrow { grid-column: auto; break-inside: avoid; margin-bottom: 10px }
figure header { display: flex; justify-content: space-between; align-items: baseline; gap: 12px }
h3 { font-size: 15px; margin: 0 0 4px }
figure > svg { display: block; width: 100%; height: auto }
button { font: inherit; font-size: 13px; color: #0072B2; background: none; border: 0; padding: 0;
  white-space: nowrap }
button, [data-legend] { cursor: pointer }
.off { opacity: .3 }
[data-series].off { display: none }
footer { margin-top: 20px }
@media screen and (max-width: 860px) { body { grid-template-columns: minmax(0, 1fr); padding: 14px } }
@media print { button { display: none } .table { max-height: none } }
</style>
)";

constexpr std::string_view script = R"(<script>
for (const figure of document.querySelectorAll("figure")) {
  const plot = figure.querySelector("svg");
  for (const entry of plot.querySelectorAll("[data-legend]")) {
    const layers = plot.querySelectorAll(`[data-series="${entry.dataset.legend}"]`);
    entry.onclick = () => [entry, ...layers].forEach((part) => part.classList.toggle("off"));
  }
  figure.querySelector("button").onclick = () => {
    const copy = plot.cloneNode(true);
    copy.querySelectorAll(".off").forEach((part) => part.remove());
    const link = document.createElement("a");
    const text = new XMLSerializer().serializeToString(copy);
    link.href = URL.createObjectURL(new Blob([text], {type: "image/svg+xml"}));
    link.download = figure.id + ".svg";
    link.click();
  };
}
</script>
)";

}  // namespace

Page::Page(std::string_view kind, std::string_view title)
    : title_(escaped(fmt::format("{}: {}", kind, title))),
      body_(fmt::format("<h1><small>{}</small>{}</h1>\n", escaped(kind),
                        escaped(shortened(title, 2000)))) {}

void Page::heading(std::string_view text) { body_ += fmt::format("<h2>{}</h2>\n", escaped(text)); }

void Page::paragraph(std::string_view text) { body_ += fmt::format("<p>{}</p>\n", escaped(text)); }

void Page::warning(std::string_view text) {
  body_ += fmt::format("<p class=\"warning\">{}</p>\n", escaped(text));
}

void Page::facts(const std::vector<std::pair<std::string, std::string>>& facts) {
  body_ += "<dl>";
  for (const auto& [name, value] : facts) {
    body_ += fmt::format("<div><dt>{}</dt><dd>{}</dd></div>", escaped(name), escaped(value));
  }
  body_ += "</dl>\n";
}

void Page::table(const std::vector<Row>& rows, Index text_columns) {
  body_ += R"(<div class="table"><table>)";
  for (const Row& row : rows) {
    body_ += "<tr>";
    for (Index j = 0; j < std::ssize(row); ++j) {
      body_ += fmt::format("<{0}{1}>{2}</{0}>", &row == rows.data() ? "th" : "td",
                           j < text_columns ? R"( class="text")" : "", escaped(row[j]));
    }
    body_ += "</tr>\n";
  }
  body_ += "</table></div>\n";
}

void Page::narrow_table(const std::vector<Row>& rows) {
  body_ += R"(<div class="narrow">)";
  table(rows, 0);
  body_ += "</div>\n";
}

void Page::figure(std::string name, std::string title, const Chart& chart,
                  std::string_view caption) {
  std::string svg = chart.svg(title);
  body_ += fmt::format(
      "<figure id=\"{}\"><header><h3>{}</h3><button>Save SVG</button></header>\n"
      "{}<figcaption>{}</figcaption></figure>\n",
      escaped(name), escaped(title), svg, escaped(caption));
  plots_.push_back({std::move(name), std::move(title), std::move(svg)});
}

Report Page::finish() && {
  const std::string_view hint = plots_.empty() ? "" : " Click an entry of a legend to hide it.";
  return {fmt::format("{}<title>{}</title></head><body>\n{}<footer>Made by mest {}.{}</footer>\n"
                      "{}</body></html>\n",
                      head, title_, body_, version, hint, script),
          std::move(plots_)};
}

}  // namespace mest::reporting
