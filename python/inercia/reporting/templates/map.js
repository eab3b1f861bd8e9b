const planes = JSON.parse(document.getElementById("planes").textContent);
const [map, chooser, legend] = ["map", "plane", "legend"].map((id) => document.getElementById(id));
const SYMBOLS = { o: ["circle", "●○"], "^": ["triangle-up", "▲△"], s: ["square", "■□"], D: ["diamond", "◆◇"], X: ["x", "✖✖"] };
const PAPER_WIDTH = 670;
const hidden = new Set();
let placedFor = "";

// Plotly reads tags in its text, and turns these entities back into their letters.
const literal = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const current = () => planes[chooser.selectedIndex];
const isFlat = () => current().titles.length === 1;
const nameOf = (layer) => layer.name.replace(/ \(×.*/, "");
const shownLayers = () => current().layers.filter((layer) => !hidden.has(nameOf(layer)));
const sizeOf = (layer) => (layer.marker === "X" ? 13 : 8);
const colourOf = (layer, point) => current().groups[layer.groups?.[point]]?.[1] ?? layer.colour;

// On one axis, each point with a label gets a line of its own, and the others are scattered below.
function spreadOut(plane) {
  const named = plane.layers.flatMap((layer) => layer.written.map(([point]) => layer.points[point]));
  named.sort((a, b) => a[0] - b[0]).forEach((point, line) => point.push(line));
  const rest = plane.layers.flatMap((layer) => layer.points.filter((point) => point.length === 1));
  rest.forEach((point, k) => point.push(-1 - 8 * ((k * 0.618034) % 1)));
}

function outline(layer, [point, major, minor, degrees]) {
  const [[x, y], angle] = [layer.points[point], (degrees * Math.PI) / 180];
  return Array.from({ length: 49 }, (_, k) => {
    const [u, v] = [major * Math.cos((k * Math.PI) / 24), minor * Math.sin((k * Math.PI) / 24)];
    return [x + u * Math.cos(angle) - v * Math.sin(angle), y + u * Math.sin(angle) + v * Math.cos(angle)];
  });
}

function strokes(paths, style) {
  const along = (axis) => paths.flatMap((path) => [...path.map((point) => point[axis]), null]);
  return { x: along(0), y: along(1), mode: "lines", hoverinfo: "skip", ...style };
}

function arrows(paths, color, dash, standoff = 0) {
  const size = paths.flatMap(() => [0, 10, 0]);
  const marker = { symbol: "arrow", angleref: "previous", size, color, standoff, opacity: 1, line: { width: 0 } };
  return strokes(paths, { mode: "lines+markers", line: { color, width: 1.2, dash }, marker });
}

function regionsOf(layer) {
  const colours = new Set(layer.ellipses.map(([point]) => colourOf(layer, point)));
  return [...colours].map((colour) => {
    const own = layer.ellipses.filter(([point]) => colourOf(layer, point) === colour);
    const { trusted } = current();
    const line = { color: colour + (trusted ? "88" : "55"), width: isFlat() ? 2 : 1, dash: trusted ? "solid" : "dot" };
    const style = { name: "regions", line, fill: trusted ? "toself" : "none", fillcolor: `${colour}10` };
    return strokes(own.map((one) => outline(layer, one)), style);
  });
}

function hoverOf(layer, point) {
  const { name, key, groups } = current();
  const group = groups[layer.groups?.[point]];
  const lines = [
    layer.name,
    ...(group ? [`${key} ${group[0]}`] : []),
    ...name.split(" × ").map((axis, k) => `${axis}: ${layer.points[point][k].toPrecision(3)}`),
    ...Object.entries(layer.shares).map(([title, shares]) => `${title}: ${(100 * shares[point]).toFixed(1)}%`),
  ];
  return [`<b>${literal(layer.labels[point])}</b>`, ...lines.map(literal)].join("<br>");
}

function marksOf(layer) {
  const [tips, written] = [layer.mark === "arrows" && !isFlat(), new Set(layer.written.map(([point]) => point))];
  const faint = (point) => layer.mark === "crowd" && !written.has(point);
  const each = (value) => layer.points.map((_, point) => value(point));
  const marks = {
    name: "points",
    x: each((point) => layer.points[point][0]),
    y: each((point) => layer.points[point][1]),
    mode: "markers",
    hoverinfo: "text",
    hovertext: each((point) => hoverOf(layer, point)),
    marker: {
      symbol: SYMBOLS[layer.marker][0] + (layer.filled ? "" : "-open"),
      color: each((point) => colourOf(layer, point)),
      size: each((point) => (faint(point) ? 5 : sizeOf(layer))),
      opacity: each((point) => (tips ? 0 : !faint(point) ? 1 : layer.points.length > 500 ? 0.3 : 0.55)),
      line: { width: layer.filled ? 0 : 1.5 },
    },
  };
  const shafts = layer.points.map((tip) => [[0, 0], tip]);
  return tips ? [arrows(shafts, layer.colour, layer.filled ? "solid" : "dash"), marks] : [marks];
}

// The frame holds every point, and the regions as far as that leaves the points enough room.
function rangeOf(axis, regions) {
  const ends = (values) => values.reduce(([low, high], value) => [Math.min(low, value), Math.max(high, value)], [0, 0]);
  const [low, high] = ends(shownLayers().flatMap((layer) => layer.points.map((point) => point[axis])));
  const [lowest, highest] = ends(regions.flatMap((trace) => trace[axis ? "y" : "x"]));
  const span = high - low || 1;
  const most = (isFlat() ? 1 : 0.35) * span;
  return [
    Math.max(Math.min(low - 0.08 * span, lowest - 0.02 * span), low - most),
    Math.min(Math.max(high + 0.08 * span, highest + 0.02 * span), high + most),
  ];
}

function layoutOf(regions) {
  const width = map.parentElement.clientWidth;
  const margin = { l: 60, r: 10, t: 28, b: 58, autoexpand: false };
  const [xaxis, yaxis] = [0, 1].map((axis) => ({
    title: { text: literal(current().titles[axis] ?? "") },
    range: rangeOf(axis, current().trusted ? regions : []),
    showgrid: false, showline: true, mirror: true, ticks: "outside", linecolor: "#ccc", tickcolor: "#ccc", zerolinecolor: "#ccc",
  }));
  const [across, up] = [xaxis, yaxis].map(({ range }) => range[1] - range[0]);
  const named = shownLayers().flatMap((layer) => layer.written.map(([point, text]) => [layer.points[point][1], text]));
  let height = Math.min(Math.max((width * up) / across, 380 + 4 * named.length), 0.85 * width, 760);
  if (isFlat()) {
    const range = [yaxis.range[0] - 0.5, yaxis.range[1] + 0.5];
    const ticks = { tickvals: named.map(([line]) => line), ticktext: named.map(([, text]) => literal(text)) };
    Object.assign(yaxis, ticks, { range, zeroline: false, showgrid: true, gridcolor: "#f0f0f0" });
    margin.l = 24 + Math.max(0, ...named.map(([, text]) => ruler.measureText(text).width));
    height = 130 + 18 * (range[1] - range[0]);
  } else {
    yaxis.scaleanchor = "x";
  }
  const hoverlabel = { bgcolor: "#fff", bordercolor: "#999", align: "left", font: { ...FONT, color: "#222" } };
  return { width, height, margin, xaxis, yaxis, hoverlabel, font: FONT, showlegend: false, hovermode: "closest" };
}

function writeLabels() {
  const { xaxis, yaxis, margin, width, height } = map.layout;
  const view = JSON.stringify([xaxis.range, yaxis.range]);
  if (isFlat() || view === placedFor) return;
  placedFor = view;
  const [across, up] = [width - margin.l - margin.r, height - margin.t - margin.b];
  const part = (value, [low, high]) => (value - low) / (high - low);
  const pixel = ([x, y]) => ({ x: across * part(x, xaxis.range), y: up * (1 - part(y, yaxis.range)) });
  const labels = shownLayers()
    .flatMap((layer) =>
      layer.written.map(([point, text], rank) => {
        const at = layer.points[point];
        const heading = layer.mark === "arrows" ? Math.atan2(at[1], at[0]) : 0;
        return { ...pixel(at), at, text, rank, heading, size: sizeOf(layer), color: colourOf(layer, point) };
      }),
    )
    .filter(({ x, y }) => x >= 0 && x <= across && y >= 0 && y <= up)
    .sort((a, b) => a.rank - b.rank);
  const annotations = placeLabels(labels, across, up).map(({ at, text, color, dx, dy, joined }) => ({
    x: at[0], y: at[1], text: literal(text), font: { color }, borderpad: 0, borderwidth: 0,
    ...(joined
      ? { ax: dx, ay: dy, arrowhead: 0, arrowwidth: 0.6, arrowcolor: "#999", standoff: 4 }
      : { showarrow: false, xanchor: "center", yanchor: "middle", xshift: dx, yshift: -dy }),
  }));
  return Plotly.relayout(map, { annotations });
}

function entry(text, sign, color, option) {
  const [label, mark] = [document.createElement("label"), document.createElement("i")];
  Object.assign(mark, { textContent: sign }).style.color = color;
  if (option) {
    const box = Object.assign(document.createElement("input"), { type: "checkbox", checked: !hidden.has(option) });
    box.addEventListener("change", () => {
      box.checked ? hidden.delete(option) : hidden.add(option);
      draw();
    });
    label.append(box, " ");
  }
  label.append(mark, text);
  return label;
}

function writeLegend() {
  const { layers, groups, key, notes } = current();
  const sign = (layer) => (layer.mark === "arrows" && !isFlat() ? "→⇢" : SYMBOLS[layer.marker][1])[+!layer.filled];
  legend.replaceChildren(
    ...layers.map((layer) => entry(layer.name, sign(layer), layer.colour, nameOf(layer))),
    ...(layers.some((layer) => layer.ellipses.length) ? [entry("Confidence regions", "", "", "regions")] : []),
    ...(groups.length ? [entry(`${key}:`, "", "")] : []),
    ...groups.map(([name, colour]) => entry(name, "■", colour)),
  );
  document.getElementById("map-notes").textContent = notes;
}

async function draw() {
  const layers = shownLayers().sort((a, b) => (b.mark === "crowd") - (a.mark === "crowd"));
  const regions = hidden.has("regions") ? [] : layers.flatMap(regionsOf);
  const flows = current().flows.length ? [arrows(current().flows, "#D55E00", "solid", 5)] : [];
  const layout = layoutOf(regions);
  map.style.setProperty("--to-paper", Math.min(1, PAPER_WIDTH / layout.width));
  await Plotly.newPlot(map, [...regions, ...flows, ...layers.flatMap(marksOf)], layout, {
    displaylogo: false,
    showTips: false,
    doubleClick: "reset",
    modeBarButtons: [["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d", "resetScale2d", "toImage"]],
    toImageButtonOptions: { format: "svg", filename: "map" },
  });
  map.on("plotly_relayout", writeLabels);
  placedFor = "";
  await writeLabels();
  map.dataset.plane = current().name;
}

function show() {
  writeLegend();
  draw();
}

if (isFlat()) spreadOut(current());
chooser.addEventListener("change", show);
addEventListener("resize", () => {
  if (!matchMedia("print").matches && map.parentElement.clientWidth !== map.layout.width) draw();
});
show();
