// Line charts in SVG, and the two functions that make every element of the page. Text only ever
// enters through them, as text nodes, so a name cannot become markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Three significant digits, or all those of a whole number.
export function number(value) {
  if (!Number.isFinite(value)) return "–";
  const digits = Math.abs(value) >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 };
  return value.toLocaleString("en-US", digits);
}

// About four round values that span `low` to `high`.
function ticks(low, high) {
  const span = high - low || Math.abs(high) || 1;
  const power = 10 ** Math.floor(Math.log10(span / 3));
  const step = power * [1, 2, 5, 10].find((factor) => (span / power) <= 4 * factor);
  const first = Math.floor(low / step);
  const count = Math.max(Math.ceil(high / step) - first, 1);
  return Array.from({ length: count + 1 }, (_, i) => (first + i) * step);
}

// Draws `series`, an object of a name and a value for each of `labels`. Gaps are left out. The
// caption reads out the last point, or the one under the pointer.
export function drawChart(figure, labels, series, { empty, fromZero = false }) {
  const lines = Object.entries(series).filter(([, values]) => values.some(Number.isFinite));
  const all = lines.flatMap(([, values]) => values.filter(Number.isFinite));
  const [width, height, left, margin] = [figure.clientWidth, 138, 46, 7];
  const plot = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img" });
  const caption = html("figcaption", {}, "\u00a0");
  figure.replaceChildren(plot, caption);
  if (all.length === 0) {
    plot.append(svg("text", { x: width / 2, y: height / 2, "text-anchor": "middle" }, empty));
    return;
  }

  const levels = ticks(fromZero ? 0 : Math.min(...all), Math.max(...all));
  const [low, high] = [levels[0], levels.at(-1)];
  const pitch = (width - left - margin) / Math.max(labels.length - 1, 1);
  const x = (index) => left + index * pitch;
  const y = (value) => margin + ((high - value) / (high - low)) * (height - 2 * margin);
  for (const level of levels) {
    plot.append(
      svg("line", { class: "rule", x1: left, x2: width, y1: y(level), y2: y(level) }),
      svg("text", { x: left - 6, y: y(level) + 4, "text-anchor": "end" }, number(level)),
    );
  }
  lines.forEach(([, values], line) => {
    const points = values.flatMap((value, i) => (Number.isFinite(value) ? [[x(i), y(value)]] : []));
    const [cx, cy] = points.at(-1);
    plot.append(svg("g", { class: `series-${line}` },
      svg("polyline", { points: points.join(" ") }), svg("circle", { cx, cy, r: 3 })));
  });

  const cursor = plot.appendChild(svg("line", { class: "cursor", y1: 0, y2: height }));
  const latest = Math.max(...lines.map(([, values]) => values.findLastIndex(Number.isFinite)));
  const readOut = (index, pointed) => {
    fill(cursor, { x1: x(index), x2: x(index), visibility: pointed ? "visible" : "hidden" }, []);
    const readings = lines.map(([name, values], line) =>
      html("span", { class: `series-${line}` }, `${name} ${number(values[index])}`));
    caption.replaceChildren(...readings, labels[index]);
  };
  plot.onpointermove = (event) => {
    const index = Math.round((event.clientX - plot.getBoundingClientRect().left - left) / pitch);
    readOut(Math.min(Math.max(index, 0), labels.length - 1), true);
  };
  plot.onpointerleave = () => readOut(latest, false);
  readOut(latest, false);
}
