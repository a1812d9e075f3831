// The dialog for a new game.

import { call } from "./calls.js";
import { byId, html } from "./elements.js";
import { attempt, session, startGame } from "./session.js";

const dialog = byId("setup");
const fields = dialog.querySelector("form").elements;

function offer(select, values, name, wanted) {
  select.replaceChildren(...values.map((value) => html("option", { value }, name(value))));
  select.value = values.includes(wanted) ? wanted : values[0];
}

function offerHandicaps() {
  const most = session.model.boards.find(({ size }) => size === Number(fields.size.value)).max_handicap;
  const stones = Array.from({ length: most + 1 }, (_, i) => i).filter((count) => count !== 1);
  offer(fields.handicap, stones, (count) => (count ? `${count} stones` : "None"), Number(fields.handicap.value));
}

export async function askForNewGame() {
  const model = (session.model = await call("model"));
  const name = (size) => `${size}×${size}${model.boards.some((board) => board.nearest_learnt === size) ? "" : ", untrained"}`;
  offer(fields.size, model.boards.map(({ size }) => size), name, Number(fields.size.value) || model.size);
  offerHandicaps();
  offer(fields.rules, [...new Set([model.rules, ...model.rule_sets])], (rules) => rules, fields.rules.value);
  fields.komi.value ||= model.komi;
  dialog.returnValue = "";
  dialog.showModal();
}

fields.size.onchange = offerHandicaps;
fields.handicap.onchange = () => (fields.komi.value = fields.handicap.value === "0" ? session.model.komi : 0.5);
dialog.onclose = () => {
  if (dialog.returnValue !== "start") return;
  const [size, komi, handicap, readouts] = ["size", "komi", "handicap", "readouts"].map((name) => Number(fields[name].value));
  attempt(() => startGame({ size, komi, handicap, readouts, rules: fields.rules.value, color: fields.color.value }));
  byId("board").focus();
};
