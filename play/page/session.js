// The game on the page and what is known of it. Nothing here draws.

import { call, openSgf } from "./calls.js";

const REVIEW_READOUTS = 100;
const HINT_READOUTS = 400;

export const session = {
  model: null,
  // These survive a reload.
  view: null, // The game and its frames, as the server gave them.
  human: "black", // Null in a review.
  readouts: 100,
  count: null,
  step: 0, // The frame on the board.

  shows: { hints: false, territory: false },
  judgments: new Map(), // By step.
  error: "",
  notice: "",
  onchange: () => {},
};

export const lastStep = () => session.view.frames.length - 1;
export const frame = () => session.view.frames[session.step];
export const hasEnded = () => session.view.over || session.view.game.result !== "";
export const isHumansTurn = () => !hasEnded() && frame().to_play === session.human;

export function change(changes) {
  Object.assign(session, changes);
  session.onchange();
  const { view, human, readouts, count, step } = session;
  if (view) sessionStorage.game = JSON.stringify({ view, human, readouts, count, step });
  keepThinking();
}

export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    change({ error: error.message });
  }
}

// An answer counts only if the game is still the one that it was asked about.
async function ask(name, request, take) {
  const { view } = session;
  try {
    const answer = await call(name, { game: view.game, ...request });
    if (view === session.view) take(answer);
  } catch (error) {
    if (view === session.view) change({ error: error.message });
  }
}

function showView(view, more = {}) {
  change({ view, step: view.frames.length - 1, count: null, judgments: new Map(), error: "", notice: "", ...more });
}

function takeCount(count) {
  session.view.game.result = count.result;
  change({ count });
}

function judge(moves, readouts, territory) {
  return ask("judge", { moves, readouts, territory }, (judgment) => {
    session.judgments.set(moves, { ...judgment, readouts });
    change({});
  });
}

// The most urgent thing to ask the model, if there is any.
function nextQuestion() {
  const { view, human, step, shows, judgments } = session;
  if (!view || session.error) return null;
  if (human && view.over && !session.count) return ask("count", {}, takeCount);
  if (human && !hasEnded() && !isHumansTurn()) return ask("reply", { readouts: session.readouts }, showView);
  const known = judgments.get(step);
  const lacks = (shows.hints && known?.readouts !== HINT_READOUTS) || (shows.territory && !known?.ownership);
  if (lacks) return judge(step, HINT_READOUTS, shows.territory);
  const unjudged = human ? -1 : view.frames.findIndex((_, moves) => !judgments.has(moves));
  return unjudged < 0 ? null : judge(unjudged, REVIEW_READOUTS, false);
}

// One question at a time, so that a player who hurries through a game builds up no queue.
let isAsking = false;
async function keepThinking() {
  if (isAsking) return;
  isAsking = true;
  for (let question; (question = nextQuestion());) await question;
  isAsking = false;
}

function playersWith(human) {
  const name = `kifumill ${session.model.name}`;
  return human === "black" ? { black: "You", white: name } : { black: name, white: "You" };
}

export async function startGame({ size, komi, rules, handicap, color, readouts }) {
  const view = await call("new", { game: { size, komi, rules, nodes: [], ...playersWith(color) }, handicap });
  showView(view, { human: color, readouts });
}

export async function begin() {
  session.model = await call("model");
  if (sessionStorage.game) return change(JSON.parse(sessionStorage.game));
  const { size, komi, rules } = session.model;
  await startGame({ size, komi, rules, handicap: 0, color: "black", readouts: session.readouts });
}

// Plays there, or during the count takes the chain there for dead or alive.
export function choosePoint(point) {
  if (session.human && session.count) return ask("count", { dead: session.count.dead, seki: session.count.seki, toggle: point }, takeCount);
  if (isHumansTurn()) ask("play", { move: point }, showView);
}

export function pass() {
  if (isHumansTurn()) choosePoint(session.view.game.size ** 2);
}

export const movesBeforeHumansLast = () =>
  session.view.frames.findLastIndex(({ color }) => color === session.human) - 1;

export function undo() {
  const hasResigned = session.view.game.result !== "" && !session.view.over && frame().to_play === session.human;
  const moves = hasResigned ? lastStep() : movesBeforeHumansLast();
  if (session.human && moves >= 0) ask("take-back", { moves }, showView);
}

export function resign() {
  const { view, human } = session;
  showView({ ...view, game: { ...view.game, result: human === "black" ? "W+R" : "B+R" } });
}

export const review = () => change({ human: null, error: "" });

export async function reviewFile(file) {
  const view = await openSgf(file);
  const notice = [
    view.has_more_games ? "This is the file's first game." : "",
    view.has_variations ? "Its variations are left out." : "",
  ].join(" ").trim();
  showView(view, { human: null, step: 0, notice });
}

export const seek = (step) => change({ step: Math.min(Math.max(step, 0), lastStep()) });

export function takeOver() {
  const human = frame().to_play;
  const game = { ...session.view.game, ...playersWith(human) };
  ask("take-back", { game, moves: session.step }, (view) => showView(view, { human }));
}
