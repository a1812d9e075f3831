// The graph of a reviewed game, and its worst moves.

import { moveName } from "./board.js";
import { Chart } from "./charts.js";
import { byId, html } from "./elements.js";
import { seek, session } from "./session.js";

const MOVES_LISTED = 5;
const NOTABLE_LOSS = 0.05;

const chart = new Chart(byId("chances"));
byId("chances").onclick = () => chart.reading && seek(chart.reading.x);

export const capital = (word) => word[0].toUpperCase() + word.slice(1);

const isFinalPass = (step) =>
  session.view.frames.slice(step).every(({ move }) => move === session.view.game.size ** 2);

// The model's own choice loses nothing: any change then comes from seeing further.
function lossOf({ move, color }, step) {
  const [before, after] = [session.judgments.get(step - 1), session.judgments.get(step)];
  if (!before || !after || isFinalPass(step) || before.best[0]?.move === move) return 0;
  return (before.black_chance - after.black_chance) * (color === "black" ? 1 : -1);
}

function drawWorst() {
  const { frames, game } = session.view;
  const worst = frames.map((played, step) => ({ ...played, step, loss: lossOf(played, step) }))
    .filter(({ loss }) => loss >= NOTABLE_LOSS).sort((a, b) => b.loss - a.loss).slice(0, MOVES_LISTED);
  const entries = worst.map(({ step, color, move, loss }) => {
    const better = moveName(session.judgments.get(step - 1).best[0].move, game.size);
    const text = `${step}. ${capital(color)} ${moveName(move, game.size)} loses ${Math.round(100 * loss)}%. Better: ${better}`;
    return html("button", { "data-step": step }, text);
  });
  const left = frames.length - session.judgments.size;
  const note = left > 0 ? `${left} positions to go` : entries.length ? "" : "No move loses much.";
  const list = html("div", { id: "worst" }, ...entries, html("small", {}, note));
  list.onclick = ({ target }) => target.dataset.step && seek(Number(target.dataset.step));
  // Leaving an unchanged list alone keeps the keyboard's place in it.
  if (!list.isEqualNode(byId("worst"))) byId("worst").replaceWith(list);
}

export function drawReview() {
  const points = [...session.judgments].map(([x, { black_chance }]) => ({ x, key: `move ${x}`, values: [Math.round(100 * black_chance)] }));
  chart.draw([], [], { empty: "" });
  chart.draw(points, ["Black"], { empty: "Thinking", span: [0, 100] });
  chart.follow(`move ${session.step}`);
  drawWorst();
}
