// Dashes and markers tell the curves apart where colour can't.
const DASHES = ["solid", "dash", "dot", "dashdot", "longdash", "longdashdot"];
const MARKERS = ["circle", "square", "diamond", "triangle-up", "x", "triangle-down"];
const COLOURS = 6;
const MOST_MARKERS = 12;

let library;

// Running plotly takes longer than all the rest of the page, so it waits for the first chart.
function plotly() {
  library ??= unpack(document.getElementById("plotly").textContent).then((text) => {
    document.head.append(Object.assign(document.createElement("script"), { text }));
    return Plotly;
  });
  return library;
}

const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();

// plotly reads tags in its labels.
const asText = (label) => label.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

function axis(title, more) {
  return {
    title: { text: asText(title) },
    gridcolor: colour("line"),
    zeroline: false,
    fixedrange: true,
    ...more,
  };
}

// A log axis is labelled at powers of ten, and at 2 and 5 too where it spans few of them.
function decades({ series }) {
  const values = series.flatMap(({ y }) => y).filter((value) => value > 0);
  const span = Math.log10(Math.max(...values) / Math.min(...values));
  return span > 2.5 ? Math.ceil(span / 6) : span > 0.7 ? "D2" : undefined;
}

function curves(chart) {
  // "this pair, training" and "this pair, validation" share a colour.
  const family = ({ label }) => label.split(",")[0];
  const families = [...new Set(chart.series.map(family))];
  const data = chart.series.map((series, n) => {
    const limit = series.label === "tolerance";
    const color = colour(limit ? "ink" : `curve-${families.indexOf(family(series)) % COLOURS}`);
    return {
      name: asText(series.label),
      x: series.x,
      y: series.y,
      mode: limit && series.x.at(-1) > series.x[0] ? "lines" : "lines+markers",
      line: { color, width: limit ? 1.5 : 2, dash: limit ? "2px,2px" : DASHES[n % DASHES.length] },
      marker: { color, size: 7, symbol: MARKERS[n % MARKERS.length], maxdisplayed: MOST_MARKERS },
    };
  });
  const steps = chart.series.flatMap((series) => series.x);
  const few = steps.every((x) => Number.isInteger(x) && Math.abs(x) <= 8);
  const yaxis = axis(chart.y, chart.log ? { type: "log", tickformat: "~g", dtick: decades(chart) } : {});
  const values = chart.series.flatMap((series) => series.y);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  if (high - low < chart.span) yaxis.range = [(low + high - chart.span) / 2, (low + high + chart.span) / 2];
  const mark = { type: "line", x0: chart.mark, x1: chart.mark, yref: "paper", y0: 0, y1: 1, line: { color: colour("bad"), width: 1 } };
  const shapes = chart.mark === null ? [] : [mark];
  return { data, layout: { xaxis: axis(chart.x, few ? { dtick: 1 } : {}), yaxis, shapes, hovermode: "x unified" } };
}

function ratios(points) {
  const data = [...new Set(points.map((point) => point.against))].map((against, n) => {
    const own = points.filter((point) => point.against === against);
    const color = colour(`curve-${n}`);
    return {
      name: against === "cpu" ? "against the CPU, without the plugin" : "against the baseline",
      y: own.map((point) => asText(point.entry)),
      x: own.map((point) => point.ratio),
      error_x: {
        color,
        array: own.map((point) => point.interval[1] - point.ratio),
        arrayminus: own.map((point) => point.ratio - point.interval[0]),
      },
      orientation: "h",
      mode: "markers",
      marker: { color, size: 9, symbol: MARKERS[n] },
    };
  });
  const ends = [0.9, 1.1, ...points.flatMap((point) => point.interval)];
  const [low, high] = [Math.min(...ends), Math.max(...ends)];
  const range = [low - (high - low) / 20, high + (high - low) / 20];
  const line = { color: colour("ink"), width: 1.5, dash: "2px,2px" };
  const layout = {
    xaxis: axis("time ratio: above 1 is slower", { range }),
    yaxis: axis("", { type: "category", autorange: "reversed", showgrid: false, automargin: true }),
    shapes: [{ type: "line", x0: 1, x1: 1, yref: "paper", y0: 0, y1: 1, line }],
    scattermode: "group",
  };
  return { data, layout };
}

async function draw(element) {
  const chart = JSON.parse(element.dataset.chart);
  const { data, layout } = chart.ratios ? ratios(chart.ratios) : curves(chart);
  const look = {
    font: { family: getComputedStyle(element).fontFamily, size: 12, color: colour("muted") },
    // Fixed, since automatic margins and a wrapping legend keep redrawing each other on a phone.
    margin: { l: 66, r: 12, t: 8, b: 46 },
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    hoverlabel: { bgcolor: colour("card"), font: { color: colour("ink") }, namelength: -1 },
    showlegend: true,
    legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom" },
    dragmode: false,
  };
  await (await plotly()).react(element, data, { ...look, ...layout }, { displayModeBar: false, responsive: true });
}

const watcher = new IntersectionObserver(
  (changes) => {
    for (const { target } of changes.filter((change) => change.isIntersecting)) {
      watcher.unobserve(target);
      draw(target);
    }
  },
  { rootMargin: "600px" },
);

function drawWhenSeen(element) {
  watcher.observe(element);
}

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () =>
  all(".js-plotly-plot").forEach(drawWhenSeen),
);
