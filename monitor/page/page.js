// Polls status.json and shows it.

import { showGames } from "./games.js";
import { duration, showCurves } from "./curves.js";
import { byId, html, number } from "./elements.js";

const POLL_MILLISECONDS = 3000;

const percentText = (part, whole) => (whole ? `${((100 * part) / whole).toFixed(1)}%` : "–");

function showHealth(text, error) {
  Object.assign(byId("health"), { textContent: text, className: error ? "bad" : "" });
  Object.assign(byId("error"), { textContent: error, hidden: !error });
}

function showFindings(findings) {
  byId("findings").hidden = findings.length === 0;
  byId("findings").replaceChildren(
    ...findings.map(({ message, advice }) => html("li", {}, html("strong", {}, message), " ", advice)));
  if (findings.length > 0 && byId("error").hidden) {
    Object.assign(byId("health"), { textContent: "needs attention", className: "bad" });
  }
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
    tile("Backlog", number(status.backlog_examples), `examples that wait to fill a chunk of ${number(status.examples_per_chunk)}`),
    tile("Skipped files", number(status.skipped_files),
      `${number(status.left_out_files)} left out as too old`, status.skipped_files > 0),
    tile("Game length", number(model.moves / model.games), "newest model"),
    tile("Black wins", percentText(model.black_wins, model.games), "newest model"),
    tile("Resignations", percentText(model.resignations, model.known_endings), "newest model"),
  );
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
    Elo: (model) => number(Math.round(model.elo)),
    "Policy loss": (model) => number(model.policy_loss),
    "Value loss": (model) => number(model.value_loss),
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
  showFindings(status.findings);
  byId("subtitle").textContent = [
    status.role,
    `up ${duration(status.uptime_seconds)}`,
    passed ? `last looked for games ${duration(status.time - passed)} ago` : "looking for games",
    `${number(status.chunks)} chunks written`,
  ].join(" · ");
  document.title = `${number(status.games)} games · kifumill`;
  showTiles(status);
  showCurves(status);
  showTables(status);
  showGames(status.latest_games, status.board_size);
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
  window.onresize = () => showCurves(status);
  show(status);
}

poll();
