// The board, with what the model and the player's pointer add to it.

import { circleAt, drawBoard, placeOf } from "./board.js";
import { svg } from "./elements.js";
import { frame, lastStep, session } from "./session.js";

const COLORS = { b: "black", w: "white" };

// `share` is from -1, surely White's, to 1, surely Black's.
function ownerMark(point, size, share) {
  const { x, y } = placeOf(point, size);
  const side = 0.42 * Math.abs(share);
  const kind = share > 0 ? "owned-black" : "owned-white";
  return svg("rect", { class: kind, x: x - side / 2, y: y - side / 2, width: side, height: side });
}

function hintMarks(best, size) {
  return best.flatMap(({ move, chance }, rank) => (move === size * size ? [] : [
    circleAt(move, size, rank === 0 ? "hint best" : "hint", 0.44),
    svg("text", { class: "chance", ...placeOf(move, size) }, Math.round(100 * chance)),
  ]));
}

export function drawPosition(board, aim) {
  const { size } = session.view.game;
  const letters = [...frame().stones];
  const stones = new Map(letters.flatMap((letter, point) => (letter in COLORS ? [[point, COLORS[letter]]] : [])));
  drawBoard(board, size, stones, frame().move);

  const judgment = session.judgments.get(session.step);
  const count = session.step === lastStep() ? session.count : null;
  const counted = count && [...count.owners].map((letter) => ({ b: 1, w: -1 })[letter] ?? 0);
  const shares = counted ?? (session.shows.territory && judgment?.ownership || []);
  for (const point of count?.dead ?? []) board.append(circleAt(point, size, "dead", 0.49));
  shares.forEach((share, point) => {
    const isOwnStone = stones.get(point) === (share > 0 ? "black" : "white");
    if (Math.abs(share) > 0.2 && !isOwnStone) board.append(ownerMark(point, size, share));
  });
  if (session.shows.hints && judgment && !count) board.append(...hintMarks(judgment.best, size));
  if (aim !== null && session.human) board.append(circleAt(aim, size, `aim aim-${session.human}`, 0.44));
}
