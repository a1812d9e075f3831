// Sabaki's own GTP library drives the engine, as it does inside Sabaki.

const assert = require("node:assert/strict");
const path = require("node:path");
const { test } = require("node:test");
const { Command, ControllerStateTracker } = require("@sabaki/gtp");

const KIFUMILL = process.env.KIFUMILL ?? path.join(__dirname, "../../build/kifumill");

function start(context, ...flags) {
  const engine = ControllerStateTracker.fromController(KIFUMILL,
    ["gtp", "--model=built-in", "--num_readouts=16", "--threads=1", "--seed=1", "--precision=fp32", ...flags]);
  engine.controller.start();
  context.after(() => engine.controller.stop());
  engine.ask = async (line, onLine) => {
    const { error, content } = await engine.controller.sendCommand(Command.fromString(line), onLine);
    assert.ok(!error, `${line}: ${content}`);
    return content;
  };
  return engine;
}

const played = (...moves) => moves.map((move, i) => ({ name: "play", args: ["BW"[i % 2], move] }));
const stonesOf = async (engine) => (await engine.ask("showboard")).replace(/.*A B C.*/, "").match(/[XO]/g)?.length ?? 0;

test("two engines play to a count that they agree on, without filling the board", async (context) => {
  const engines = [0, 1].map(() => start(context, "--against_people", "--resign_threshold=1", "--ponder"));
  const moves = [];
  while (moves.slice(-2).join() !== "pass,pass") {
    const engine = engines[moves.length % 2];
    await engine.sync({ boardsize: [9, 9], komi: 7.5, history: played(...moves) });
    const reply = await engine.ask(`lz-genmove_analyze ${"BW"[moves.length % 2]} 100000`);
    assert.match(reply, /^info move /m);
    moves.push(/^play (\S+)/m.exec(reply)[1]);
    assert.ok(moves.length < 200);
  }
  const verdicts = [];
  for (const engine of engines) {
    await engine.sync({ history: played(...moves) });
    verdicts.push([await engine.ask("final_score"), await engine.ask("final_status_list dead")]);
  }
  assert.match(verdicts[0][0], /^[BW]\+\d+\.5$/);
  assert.deepEqual(verdicts[0], verdicts[1]);
  assert.ok(await stonesOf(engines[0]) < 75);
});

test("it follows the client to other variations, boards and handicaps", async (context) => {
  const engine = start(context);
  await engine.sync({ boardsize: [9, 9], history: played("E5", "C3", "G3", "C7") });
  await engine.sync({ history: played("E5", "C3", "G3") });
  assert.equal(await stonesOf(engine), 3);
  const timeSettings = { mainTime: 60, byoyomiTime: 10, byoyomiStones: 1 };
  const history = [{ name: "set_free_handicap", args: ["D4", "Q16"] }];
  await engine.sync({ boardsize: [19, 19], komi: 0.5, timeSettings, history });
  assert.match(await engine.ask("genmove W"), /^[A-T]\d+$/);
  assert.equal(await stonesOf(engine), 3);
  await assert.rejects(engine.sync({ boardsize: [9, 13] }), /not supported/);
});

test("analysis streams the score and the owners until the next command", async (context) => {
  const engine = start(context);
  await engine.sync({ boardsize: [9, 9], komi: 7.5, history: played("E5", "A1", "C4", "J1", "G4", "A9", "E7") });
  let analysis;
  const line = await new Promise((resolve) => {
    analysis = engine.ask("kata-analyze W 5 ownership true", ({ line }) => {
      if (Number(/visits (\d+)/.exec(line)?.[1]) > 100 && !line.includes("scoreLead -0.00")) resolve(line);
    });
  });
  assert.equal(await engine.ask("protocol_version"), "2");
  await analysis;
  const owners = line.split("ownership ")[1].split(" ").map(Number);
  assert.equal(owners.length, 81);
  assert.ok(owners[40] < -0.5, "the centre is the opponent's");
  assert.ok(Number(/scoreLead (\S+)/.exec(line)[1]) < 0);
  assert.ok(Number(/winrate (\S+)/.exec(line)[1]) < 0.2);
});
