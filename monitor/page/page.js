// Polls status.json and shows it.

import { showGames } from "./board.js";
import { drawChart, html, number } from "./charts.js";

const POLL_MILLISECONDS = 3000;

const byId = (id) => document.getElementById(id);
const percent = (part, whole) => (100 * part) / whole;
const percentText = (part, whole) => (whole ? `${percent(part, whole).toFixed(1)}%` : "–");

function duration(seconds) {
  const units = [["d", 86400], ["h", 3600], ["min", 60]];
  const [unit, size] = units.find(([, length]) => seconds >= 2 * length) ?? ["s", 1];
  return `${Math.max(Math.floor(seconds / size), 0)} ${unit}`;
}

function showHealth(text, error) {
  Object.assign(byId("health"), { textContent: text, className: error ? "bad" : "" });
  Object.assign(byId("error"), { textContent: error, hidden: !error });
}

function showTiles(status) {
  // The newest model alone, since old play says little about the run now.
  const model = status.models.at(-1) ?? {};
  const tile = (name, value, note, bad = false) =>
    html("div", { class: bad ? "bad" : "" },
      html("dt", {}, name), html("dd", {}, value, html("small", {}, note)));
  byId("tiles").replaceChildren(
    tile("Games", number(status.games), `${number(status.games_per_second)} a second`),
    tile("Examples", number(status.examples), `${number(status.examples_per_second)} a second`),
    tile("Backlog", number(status.backlog_examples), `chunks of ${number(status.examples_per_chunk)}`),
    tile("Skipped files", number(status.skipped_files),
      `${number(status.left_out_files)} left out as too old`, status.skipped_files > 0),
    tile("Game length", number(model.moves / model.games), "newest model"),
    tile("Black wins", percentText(model.black_wins, model.games), "newest model"),
    tile("Resignations", percentText(model.resignations, model.known_endings), "newest model"),
  );
}

function showCharts({ timeline, history, models }) {
  const times = timeline.map(({ time }) => new Date(1000 * time).toLocaleTimeString());
  drawChart(byId("throughput"), times,
    { examples: timeline.map((slot) => slot.examples_per_second) },
    { empty: "No games in the last hour", fromZero: true });

  const trained = history.map((entry) => String(entry.model));
  drawChart(byId("rating"), trained, { Elo: history.map((entry) => entry.elo) },
    { empty: "No model has been rated" });
  for (const head of ["policy", "value"]) {
    drawChart(byId(`${head}-loss`), trained, {
      training: history.map((entry) => entry[`${head}_loss`]),
      holdout: history.map((entry) => entry.holdout?.[`${head}_loss`]),
    }, { empty: "No model has been trained" });
  }

  const names = models.map((model) => model.name);
  drawChart(byId("length"), names, { mean: models.map((model) => model.moves / model.games) },
    { empty: "No games yet" });
  drawChart(byId("results"), names, {
    "Black wins": models.map((model) => percent(model.black_wins, model.games)),
    resigned: models.map((model) => percent(model.resignations, model.known_endings)),
  }, { empty: "No games yet", fromZero: true });
}

// `columns` maps each heading to a function of a row.
function showTable(id, rows, columns) {
  const cells = (row) => Object.values(columns).map((cell) => html("td", {}, cell(row)));
  const table = html("table", { id },
    html("tr", {}, ...Object.keys(columns).map((heading) => html("th", {}, heading))),
    ...rows.map((row) => html("tr", {}, ...cells(row))));
  // Leaving an unchanged table alone keeps what the reader has selected.
  if (!table.isEqualNode(byId(id))) byId(id).replaceWith(table);
}

function showTables(status) {
  const rates = {
    "Games/s": (row) => number(row.games_per_second),
    "Examples/s": (row) => number(row.examples_per_second),
  };
  showTable("models", [...status.models].reverse(), {
    Model: (model) => model.name,
    Games: (model) => number(model.games),
    Examples: (model) => number(model.examples),
    ...rates,
    Length: (model) => number(model.moves / model.games),
    "Black wins": (model) => percentText(model.black_wins, model.games),
    Resigned: (model) => percentText(model.resignations, model.known_endings),
  });
  showTable("workers", status.workers, { Worker: (worker) => worker.name || "(unnamed)", ...rates });
  showTable("tokens", status.tokens, {
    Token: (token) => token.name,
    Games: (token) => number(token.games),
    MB: (token) => number(token.bytes / 1e6),
    Refused: (token) => number(token.refused),
    "Last sent": (token) => `${duration(status.time - token.last_time)} ago`,
  });
  byId("senders").hidden = status.tokens.length === 0;
  showTable("skipped", status.skipped, { File: (file) => file.path, Cause: (file) => file.cause });
  byId("skips").hidden = status.skipped.length === 0;
}

function show(status) {
  const passed = status.last_pass_timestamp_seconds;
  showHealth(status.error ? "failing" : "healthy", status.error);
  byId("subtitle").textContent = [
    status.role,
    `up ${duration(status.uptime_seconds)}`,
    passed ? `last pass ${duration(status.time - passed)} ago` : "no pass has finished yet",
    `${number(status.chunks)} chunks written`,
  ].join(" · ");
  document.title = `${number(status.games)} games · kifumill`;
  showTiles(status);
  showCharts(status);
  showTables(status);
  showGames(status.latest_games);
}

async function poll() {
  let status;
  try {
    const response = await fetch("status.json", { signal: AbortSignal.timeout(10000) });
    status = await response.json();
  } catch {
    showHealth("unreachable", "The process does not answer. These are its last figures.");
  }
  setTimeout(poll, POLL_MILLISECONDS);
  if (!status) return;
  window.onresize = () => showCharts(status);
  show(status);
}

poll();
