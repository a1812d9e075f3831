// Shows the session, and turns mouse, touch and keys into its actions.

import { moveName, placeOf, pointUnder } from "./board.js";
import { saveSgf } from "./calls.js";
import { byId } from "./elements.js";
import { drawPosition } from "./overlay.js";
import { capital, drawReview } from "./review.js";
import * as game from "./session.js";
import { askForNewGame } from "./setup.js";

const { session } = game;
const board = byId("board");
const FINGER_PIXELS = 30;

let aim = null; // The point under the mouse, the keyboard's cursor or a first tap.
const size = () => session.view.game.size;

function describeResult(result) {
  const [, winner, margin] = /^([BW])\+(.*)$/.exec(result) ?? [];
  if (!winner) return result === "0" ? "A draw" : result;
  const how = /^R/.test(margin) ? " by resignation" : Number(margin) ? ` by ${margin}` : "";
  return `${winner === "B" ? "Black" : "White"} wins${how}`;
}

function describeState() {
  const { view, human, step } = session;
  const { move, color } = game.frame();
  const played = move === undefined ? "" : `${capital(color)} ${moveName(move, size())}`;
  if (!human) return [`Move ${step} of ${game.lastStep()}`, played].filter(Boolean).join(": ");
  if (view.game.result) return describeResult(view.game.result);
  if (view.over) return "Counting";
  if (!game.isHumansTurn()) return session.error ? "Stopped" : "Thinking";
  return move === size() ** 2 ? `${capital(color)} passes. Your move` : `${played && `${played}. `}Your move`;
}

function describeVerdict() {
  const { count, human, shows, view } = session;
  if (count && human) {
    const area = (letter) => count.owners.split(letter).length - 1;
    const points = count.is_plain_area
      ? `Black has ${area("b")} points, and White ${area("w")} and ${count.komi} komi.`
      : `It is counted by ${view.game.rules} rules, with ${count.komi} komi.`;
    return `${points} Choose a group to mark it dead or alive, or undo to play on.`;
  }
  const judgment = session.judgments.get(session.step);
  if (!judgment || (human && !shows.hints && !shows.territory)) return "";
  const { black_chance, score, best } = judgment;
  const parts = [`Black's chance ${Math.round(100 * black_chance)}%`];
  if (score !== undefined) parts.push(`${score > 0 ? "Black" : "White"} leads by about ${Math.round(Math.abs(score))}`);
  if (shows.hints && best.length) parts.push(`best is ${moveName(best[0].move, size())}`);
  return parts.join(" · ");
}

function describeCaveat() {
  const { model, view } = session;
  const learnt = model.boards.find((board) => board.size === size())?.nearest_learnt ?? model.size;
  return [
    session.notice,
    size() === learnt ? "" : `The model learned on ${learnt}×${learnt}, and is far weaker here.`,
    model.any_komi || view.game.komi === model.komi ? "" : `Its chances assume komi ${model.komi}; the score and the count use ${view.game.komi}.`,
  ].join(" ").trim();
}

function draw() {
  const { view, human, error, step } = session;
  Object.assign(byId("error"), { textContent: error, hidden: !error });
  if (!view) return;
  if (aim >= size() ** 2) aim = null;
  drawPosition(board, aim);
  const { black, white, komi, rules, result, comment, nodes } = view.game;
  const texts = {
    subtitle: session.model.name,
    state: describeState(),
    players: [`● ${black || "Black"}`, `○ ${white || "White"}`, `komi ${komi}`, rules !== "default" && `${rules} rules`, !human && describeResult(result)].filter(Boolean).join(" · "),
    verdict: describeVerdict(),
    comment: human ? "" : (step ? nodes.filter(({ move }) => move)[step - 1].comment : comment) ?? "",
    caveat: describeCaveat(),
  };
  // A live region is read aloud whenever it is set.
  for (const [id, text] of Object.entries(texts)) if (byId(id).textContent !== text) byId(id).textContent = text;
  for (const [id, shown] of Object.entries(session.shows)) byId(id).ariaPressed = shown;
  byId("playing").hidden = !human;
  byId("reviewing").hidden = byId("graph").hidden = Boolean(human);
  byId("retry").hidden = !error || game.isHumansTurn();
  byId("pass").disabled = !game.isHumansTurn();
  byId("resign").disabled = game.hasEnded();
  byId("undo").disabled = game.movesBeforeHumansLast() < 0 && !result;
  Object.assign(byId("slider"), { max: game.lastStep(), value: step });
  if (!human) drawReview();
}

function aimAt(point) {
  if (point === aim) return;
  aim = point;
  drawPosition(board, aim);
}

function moveCursor(right, down) {
  const middle = Math.floor(size() / 2);
  const within = (line) => Math.min(Math.max(line, 0), size() - 1);
  const { x, y } = aim === null ? { x: middle - right, y: middle - down } : placeOf(aim, size());
  aimAt(within(y + down) * size() + within(x + right));
  byId("cursor").textContent = `${moveName(aim, size())}: ${{ b: "Black", w: "White" }[game.frame().stones[aim]] ?? "empty"}`;
}

board.onpointermove = (event) => event.pointerType === "mouse" && session.view && aimAt(pointUnder(event, board, size()));
board.onpointerleave = (event) => event.pointerType === "mouse" && session.view && aimAt(null);
board.onpointerup = (event) => {
  const point = session.view && pointUnder(event, board, size());
  if (point === null || event.button !== 0) return;
  // Where a finger covers several points, the first tap only aims.
  const isCramped = event.pointerType === "touch" && board.clientWidth / (size() + 1) < FINGER_PIXELS;
  if (isCramped && point !== aim) return aimAt(point);
  aimAt(null);
  game.choosePoint(point);
};

const toggle = (name) => game.change({ shows: { ...session.shows, [name]: !session.shows[name] }, error: "" });
const buttons = {
  new: askForNewGame,
  open: () => byId("file").click(),
  save: () => saveSgf(session.view.game),
  pass: game.pass,
  undo: game.undo,
  resign: game.resign,
  retry: () => game.change({ error: "" }),
  review: game.review,
  back: () => game.seek(session.step - 1),
  forward: () => game.seek(session.step + 1),
  "take-over": game.takeOver,
  hints: () => toggle("hints"),
  territory: () => toggle("territory"),
};
for (const [id, action] of Object.entries(buttons)) byId(id).onclick = () => game.attempt(action);
byId("slider").oninput = (event) => game.seek(event.target.valueAsNumber);
byId("file").onchange = ({ target }) => {
  const [file] = target.files;
  // Cleared, so that choosing the same file again counts as a change.
  if (file) game.attempt(() => game.reviewFile(file)).then(() => (target.value = ""));
};

const atCursor = () => aim !== null && game.choosePoint(aim);
const keysOfGame = {
  ArrowLeft: () => moveCursor(-1, 0),
  ArrowRight: () => moveCursor(1, 0),
  ArrowUp: () => moveCursor(0, -1),
  ArrowDown: () => moveCursor(0, 1),
  Enter: atCursor,
  " ": atCursor,
  p: game.pass,
  u: game.undo,
};
const keysOfReview = {
  ArrowLeft: buttons.back,
  ArrowRight: buttons.forward,
  Home: () => game.seek(0),
  End: () => game.seek(Infinity),
};
document.onkeydown = (event) => {
  const isTaken = event.defaultPrevented || event.target.closest("dialog, input") ||
    (event.target.closest("button") && [" ", "Enter"].includes(event.key));
  const keys = { h: buttons.hints, t: buttons.territory, ...(session.human ? keysOfGame : keysOfReview) };
  const action = keys[event.key.length === 1 ? event.key.toLowerCase() : event.key];
  if (!action || isTaken || !session.view || event.ctrlKey || event.altKey || event.metaKey) return;
  event.preventDefault();
  // Enter then plays, and does not press the button that was used last.
  if (event.key.startsWith("Arrow")) board.focus({ preventScroll: true });
  action();
};

window.onresize = session.onchange = draw;
game.attempt(game.begin);
