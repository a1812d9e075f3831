// A board in SVG, with one unit between its lines. Points run row by row from the top left.

import { svg } from "./elements.js";

const COLUMNS = "ABCDEFGHJKLMNOPQRST";

export const placeOf = (point, size) => ({ x: point % size, y: Math.floor(point / size) });

export const moveName = (move, size) =>
  (move === size * size ? "pass" : COLUMNS[move % size] + (size - Math.floor(move / size)));

export function circleAt(point, size, kind, r) {
  const { x, y } = placeOf(point, size);
  return svg("circle", { class: kind, cx: x, cy: y, r });
}

function starLines(size) {
  const edge = size >= 13 ? 3 : 2;
  const corners = size >= 7 ? [edge, size - 1 - edge] : [];
  return size >= 15 && size % 2 ? [...corners, (size - 1) / 2] : corners;
}

function emptyBoard(size) {
  const parts = [];
  for (let i = 0; i < size; i++) {
    parts.push(
      svg("line", { x1: 0, x2: size - 1, y1: i, y2: i }),
      svg("line", { y1: 0, y2: size - 1, x1: i, x2: i }),
      svg("text", { x: i, y: size - 0.28 }, COLUMNS[i]),
      svg("text", { x: -0.72, y: i }, size - i),
    );
  }
  const stars = starLines(size).flatMap((x) => starLines(size).map((y) => [x, y]));
  if (size % 2) stars.push([(size - 1) / 2, (size - 1) / 2]);
  return [...parts, ...stars.map(([cx, cy]) => svg("circle", { class: "star", cx, cy, r: 0.08 }))];
}

// `stones` maps points to "black" or "white". The stone of the `latest` move gets a ring.
export function drawBoard(board, size, stones, latest) {
  board.setAttribute("viewBox", `-1 -1 ${size + 1} ${size + 1}`);
  board.replaceChildren(...emptyBoard(size));
  for (const [point, color] of stones) board.append(circleAt(point, size, color, 0.47));
  if (stones.has(latest)) board.append(circleAt(latest, size, "latest", 0.22));
}

// The point nearest to a pointer's event, or null beside the board.
export function pointUnder(event, board, size) {
  const place = new DOMPoint(event.clientX, event.clientY).matrixTransform(board.getScreenCTM().inverse());
  const [x, y] = [Math.round(place.x), Math.round(place.y)];
  return Math.min(x, y) >= 0 && Math.max(x, y) < size ? y * size + x : null;
}
