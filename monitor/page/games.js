// The latest games. Left alone, the board plays one after another; any control takes it over.

import { drawBoard, moveName } from "./board.js";
import { byId, html } from "./elements.js";

const MOVE_MILLISECONDS = 450;
const RESTS_AT_END = 6;

let emptySize = 0;
let games = [];
let game = null;
let step = 0;
let playing = !matchMedia("(prefers-reduced-motion: reduce)").matches;
let rests = 0;
const watched = new WeakSet();

function describe({ move, value }, size) {
  const parts = [`Move ${step} of ${game.steps.length - 1}`];
  if (move !== undefined) parts.push(moveName(move, size));
  if (Number.isFinite(value)) parts.push(`Black's chance ${Math.round(50 + 50 * value)}%`);
  const origin = [game.result, game.model, game.worker].filter(Boolean);
  return `${parts.join(" · ")}\n${origin.join(" · ")}`;
}

function draw() {
  const size = game?.board_size ?? emptySize;
  byId("play").textContent = playing ? "Pause" : "Play";
  if (!game) return drawBoard(byId("board"), size, new Map());

  const stones = new Map();
  for (const changes of game.steps.slice(0, step + 1)) {
    for (const point of changes.empty ?? []) stones.delete(point);
    for (const color of ["black", "white"]) changes[color]?.forEach((p) => stones.set(p, color));
  }
  drawBoard(byId("board"), size, stones, game.steps[step].move);

  Object.assign(byId("slider"), { max: game.steps.length - 1, value: step });
  byId("caption").textContent = describe(game.steps[step], size);
}

function drawList() {
  const list = byId("game-list");
  const focused = list.contains(document.activeElement) ? document.activeElement.title : null;
  list.replaceChildren(...games.map((entry) => {
    const button = html("button", { title: entry.file, "aria-pressed": entry === game },
      `${entry.result} · ${entry.steps.length - 1}`);
    button.onclick = () => open(entry, playing ? 0 : entry.steps.length - 1);
    return button;
  }));
  if (focused === null) return;
  const buttons = [...list.children];
  (buttons.find(({ title }) => title === focused) ?? buttons.at(-1))?.focus({ preventScroll: true });
}

function open(entry, at) {
  [game, step, rests] = [entry, at, 0];
  watched.add(entry);
  drawList();
  draw();
}

function seek(to) {
  if (!game) return;
  playing = false;
  step = Math.min(Math.max(to, 0), game.steps.length - 1);
  draw();
}

function advance() {
  if (!playing || !game || document.hidden) return;
  if (step < game.steps.length - 1) {
    step++;
    draw();
  } else if (++rests >= RESTS_AT_END) {
    const following = games[(games.indexOf(game) + 1) % games.length];
    open(games.find((entry) => !watched.has(entry)) ?? following ?? game, 0);
  }
}

// The game on the board stays there, even when newer ones push it off the list.
export function showGames(latest, boardSize) {
  emptySize = boardSize;
  if (!game) draw();
  const next = latest.map((entry) => games.find((old) => old.file === entry.file) ?? entry);
  if (next.length === games.length && next.every((entry, i) => entry === games[i])) return;
  games = next;
  if (game) drawList();
  else open(games[0], games[0].steps.length - 1);
}

const actions = {
  first: ["Home", () => seek(0)],
  back: ["ArrowLeft", () => seek(step - 1)],
  play: [" ", () => { playing = !playing; draw(); }],
  forward: ["ArrowRight", () => seek(step + 1)],
  last: ["End", () => seek(Infinity)],
};
for (const [id, [key, act]] of Object.entries(actions)) {
  byId(id).onclick = act;
  // Elsewhere on the page, these keys scroll it or read a chart.
  byId("games").addEventListener("keydown", (event) => {
    const pressesButton = key === " " && event.target instanceof HTMLButtonElement;
    if (event.key !== key || event.altKey || event.metaKey || pressesButton) return;
    event.preventDefault();
    act();
  });
}
byId("slider").oninput = (event) => seek(event.target.valueAsNumber);
setInterval(advance, MOVE_MILLISECONDS);
draw();
