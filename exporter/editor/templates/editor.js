// The controls: brushes, the grid's pins, and proposals.

import { PIN_RADIUS, Sheet } from "./drawing.js";
import { BLANK, GameMap, ask, rank } from "./map.js";

const PROPOSED = "derived: proposed from the map's picture";
const DOUBTFUL = "stand-in: a doubtful proposal";
const MEASURES = ["x0", "y0", "dx", "dy"];
const GROUPS = {
  terrain: ["Terrain", "Click or drag over hexes."],
  hexside: ["Hexsides", "Click or drag along hexsides. Hold Shift to rub out."],
  route: ["Roads", "Drag from hex to hex. Hold Shift to rub out."],
  feature: ["Features", "Click hexes. Hold Shift to rub out."],
  region: ["Regions", "Click or drag over hexes. Hold Shift to rub out."],
  name: ["Names", "Type a name and click its hex. Hold Shift to rub out."],
};

const $ = id => document.getElementById(id);
const make = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};

function complain(message) {
  $("problem").hidden = !message;
  $("problem").textContent = message;
}

const view = await ask("map").then(reply => reply.json(), error => {
  complain(`Mend this, and reload the page. ${error.message}`);
  return new Promise(() => {});
});
const map = new GameMap(view, afterSave);
const canvas = $("map"), sheet = new Sheet(canvas, map, view.looks);
const pins = [map.hexes[0], map.hexes.at(-1)];
const painted = new Map();  // Each hex's terrain as last painted by hand.
let brush, focus = null, drag = null, spaceHeld = false, failed = false;
let proposals = new Map(), lastDoubt = -1, shownPicture = "";

const isAligning = () => $("alignment").open && Boolean(sheet.image);
const terrainOf = hex => proposals.get(hex.id)?.[0] ?? map.cell(hex, "terrain")[0];
const isDoubtful = hex => proposals.get(hex.id)?.[1] ?? map.cell(hex, "terrain")[1] === DOUBTFUL;
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : noun.endsWith("x") ? "es" : "s"}`;

function draw() {
  const region = brush.group === "region" && brush.id;
  sheet.draw({ tint: Number($("tint").value), pins: isAligning() ? pins : null, region, focus, terrainOf, isDoubtful });
}

function refresh() {
  const doubts = map.hexes.filter(isDoubtful).length;
  $("undo").disabled = !map.canUndo;
  $("redo").disabled = !map.canRedo;
  $("saved").textContent = failed ? "Not saved" : map.isSaved ? "Saved" : "Saving";
  for (const id of ["pinning", "proposing", "tinting"]) $(id).hidden = !sheet.image;
  for (const id of MEASURES) if (document.activeElement !== $(id)) $(id).value = map.picture[id];
  $("proposed").hidden = !proposals.size;
  $("tally").textContent = `Proposed for ${counted(proposals.size, "hex")}. Paint any that are wrong, and propose again.`;
  $("next").hidden = !doubts;
  $("next").textContent = `Next of ${counted(doubts, "doubtful hex")} (N)`;
  draw();
}

function showFaults(faults) {
  $("faults").hidden = !faults.length;
  $("faults").lastChild.replaceChildren(...faults.map(fault => make("li", {}, fault)));
}

async function afterSave({ faults, error }) {
  if (error || failed) complain(error ? `Not saved: ${error.message}. Keep this page open; it tries again by itself.` : "");
  failed = Boolean(error);
  if (!error) {
    showFaults(faults);
    if (map.picture.image !== shownPicture) await loadPicture();
  }
  refresh();
}

async function loadPicture() {
  shownPicture = map.picture.image;
  sheet.image = null;
  proposals.clear();
  try {
    if (shownPicture) sheet.image = await createImageBitmap(await (await ask("picture")).blob());
  } catch (error) {
    complain(error.message);
  }
  sheet.fit();
}

// Brushes

function addBrushes() {
  const extras = [{ group: "terrain", id: "", name: "Off the map", colour: "#454a40" }, { group: "name", id: "", name: "Name a hex" }];
  for (const [group, [title]] of Object.entries(GROUPS)) {
    const looks = [...view.looks, ...extras].filter(look => look.group === group);
    if (looks.length) $("brushes").append(make("h3", {}, title), make("div", { className: group }, ...looks.map(brushButton)));
  }
  $("brushes").lastChild.append(make("label", { className: "field" }, "Name", make("input", { id: "name", maxLength: 200 })));
  choose(view.looks.find(look => look.group === "terrain" && look.id !== "unknown") ?? extras[1]);
}

function brushButton(look) {
  const chip = make("i");
  chip.style.background = look.colour ?? "none";
  look.button = make("button", { ariaPressed: "false" }, ...(look.colour ? [chip] : []), look.name);
  look.button.onclick = () => {
    $("alignment").open = false;
    choose(look);
  };
  return look.button;
}

function choose(look) {
  if (brush) brush.button.ariaPressed = "false";
  brush = look;
  look.button.ariaPressed = "true";
  describe(null);
  draw();
}

function paint({ hex, neighbour, out, along }, isFirst) {
  const origin = $("origin").value.trim(), { erases, last } = drag;
  const setSide = other => map.set(map.sideKey(hex.id, other.id, brush.id), erases ? "" : origin);
  if (brush.group === "terrain") {
    map.set(["hex", hex.id, "terrain"], brush.id ? [brush.id, origin] : BLANK);
    painted.set(hex, map.cell(hex, "terrain"));
    proposals.delete(hex.id);
  } else if (brush.group === "hexside") {
    // Near a corner, a drag would catch the side that branches off.
    if (neighbour && (isFirst || (out > 0.3 && along < 0.17))) setSide(neighbour);
  } else if (brush.group === "route") {
    if (out > 0.42 && !isFirst) return;
    if (last && hex.around.includes(last.id)) setSide(last);
    drag.last = hex;
  } else if (map.cell(hex, "terrain")[0]) {
    if (brush.group !== "name") paintWord(hex, `${brush.group}s`, erases, origin);
    else if (isFirst) paintName(hex, erases, origin);
  }
}

// The words of a cell share one origin, so it keeps the weaker.
function paintWord(hex, column, erases, origin) {
  const words = map.words(hex, column), others = words.filter(word => word !== brush.id), old = map.cell(hex, column)[1];
  if (erases && hex.regions.includes(brush.id)) complain(`game.toml puts ${hex.id} in this region; change it there.`);
  if (words.includes(brush.id) !== erases) return;
  const weaker = others.length && (erases || rank(old) > rank(origin)) ? old : origin;
  map.set(["hex", hex.id, column], [(erases ? others : [...others, brush.id]).join(" "), weaker]);
}

function paintName(hex, erases, origin) {
  const name = $("name").value.trim();
  if (!erases && /^([-=+@]|$)/.test(name)) complain("Type a name that begins with a letter or a digit.");
  else map.set(["hex", hex.id, "name"], [erases ? "" : name, origin]);
}

function describe(found) {
  const hex = found?.hex, [terrain, origin] = hex ? map.cell(hex, "terrain") : BLANK;
  focus = found && { ...found, isEdge: brush.group === "hexside" };
  if (!hex) return void ($("hover").textContent = `${GROUPS[brush.group][1]} Right-drag pans; the wheel zooms.`);
  const state = proposals.has(hex.id) ? `${terrainOf(hex) || "off the map"} (proposed)` : terrain ? `${terrain} (${origin})` : "off the map";
  const facts = [hex.id, map.cell(hex, "name")[0], state, ...map.words(hex, "features"), ...map.words(hex, "regions"), ...hex.regions];
  $("hover").textContent = facts.filter(Boolean).join(" · ");
}

// The grid

function align(measures) {
  const picture = { ...map.picture, ...measures }, { x0, y0, dx, dy } = picture;
  for (const id of MEASURES) picture[id] = Math.round(picture[id] * 1000) / 1000;
  const isSound = [dx, dy].every(step => step >= 16 && step <= 1000) && [x0, y0].every(at => Math.abs(at) <= 30000);
  if (isSound) map.set(["picture"], picture);
  return isSound;
}

// The other pin stays where it is. Pins in one line cannot stretch the grid across it, so they shift it.
function movePin(pin, point) {
  const other = pins[1 - pin], target = sheet.toPicture(point), measures = {};
  for (const [axis, start, step] of [[0, "x0", "dx"], [1, "y0", "dy"]]) {
    const own = pins[pin].at[axis] / map.pitch[axis], apart = own - other.at[axis] / map.pitch[axis];
    measures[step] = Math.abs(apart) < 0.9 ? map.picture[step] : (target[axis] - drag.anchor[axis]) / apart;
    measures[start] = target[axis] - own * measures[step];
  }
  align(measures);
}

pins.forEach((hex, pin) => {
  const input = Object.assign($(`pin-${pin}`), { value: hex.id });
  input.onchange = () => {
    const typed = map.byId.get(input.value.trim()) ?? map.byId.get(input.value.trim().toUpperCase());
    complain(typed ? "" : `The grid in game.toml has no hex ${input.value}.`);
    pins[pin] = typed ?? pins[pin];
    draw();
  };
});

for (const id of MEASURES) {
  $(id).onchange = () => {
    complain(align({ [id]: $(id).valueAsNumber }) ? "" : "Hexes must be from 16 to 1,000 pixels apart, and near the picture.");
    map.finish();
    refresh();
  };
}

$("file").onchange = async () => {
  const [file] = $("file").files;
  if (!file) return;
  try {
    complain("");
    map.set(["picture"], await (await ask("picture", file)).json());
    map.finish();
  } catch (error) {
    complain(error.message);
  }
  $("file").value = "";
  refresh();
};

// Proposals

$("propose").onclick = async () => {
  const examples = {}, hexes = [];
  for (const hex of map.hexes) {
    const [terrain, origin] = map.cell(hex, "terrain");
    const isExample = terrain !== "unknown" && (rank(origin) === 0 || painted.get(hex) === map.cell(hex, "terrain"));
    if (isExample) examples[hex.id] = terrain;
    else if (terrain || $("blanks").checked) hexes.push(hex.id);
  }
  $("propose").disabled = true;
  await map.save();
  try {
    if (failed) return;
    proposals = new Map(Object.entries(await (await ask("proposals", JSON.stringify({ examples, hexes }))).json()));
    complain(proposals.size ? "" : "Every hex on the picture is painted already.");
  } catch (error) {
    complain(`No proposals: ${error.message}.`);
  } finally {
    $("propose").disabled = false;
    refresh();
  }
};

$("accept").onclick = () => {
  for (const [id, [proposed, doubtful]] of proposals) {
    // A hex is not taken off the map on a doubt.
    const terrain = proposed || (doubtful ? map.cell(map.byId.get(id), "terrain")[0] : "");
    map.set(["hex", id, "terrain"], terrain ? [terrain, doubtful ? DOUBTFUL : PROPOSED] : BLANK);
  }
  map.finish();
  $("discard").onclick();
};

$("discard").onclick = () => {
  proposals.clear();
  refresh();
};

$("next").onclick = () => {
  const doubts = map.hexes.flatMap((hex, at) => isDoubtful(hex) ? [at] : []);
  if (!doubts.length) return;
  lastDoubt = doubts.find(at => at > lastDoubt) ?? doubts[0];
  sheet.show(map.hexes[lastDoubt]);
  describe({ hex: map.hexes[lastDoubt], side: 0 });
  draw();
};

// The pointer and the keys

const pointOf = event => [event.offsetX, event.offsetY];

canvas.onpointerdown = event => {
  const point = pointOf(event), found = sheet.find(point);
  const isNear = hex => Math.hypot(...sheet.toScreen(hex.at).map((at, axis) => at - point[axis])) <= PIN_RADIUS;
  const pin = isAligning() ? pins.findIndex(isNear) : -1;
  canvas.setPointerCapture(event.pointerId);
  if (event.button === 0 && pin >= 0) {
    drag = { point, pin, anchor: sheet.toPicture(sheet.toScreen(pins[1 - pin].at)) };
  } else if (event.button !== 0 || spaceHeld || isAligning()) {
    drag = { point, pans: true };
  } else if (rank($("origin").value.trim()) < 0) {
    complain('The origin must be like "printed map", "derived: its source" or "stand-in".');
  } else {
    if (!failed) complain("");
    drag = { point, erases: event.shiftKey };
    if (found) paint(found, true);
  }
  draw();
};

canvas.onpointermove = event => {
  const point = pointOf(event);
  if (drag) {
    const [x, y] = drag.point, dx = point[0] - x, dy = point[1] - y;
    drag.point = point;
    if (drag.pans) {
      sheet.left -= dx / sheet.zoom;
      sheet.top -= dy / sheet.zoom;
    } else if (drag.anchor) {
      movePin(drag.pin, point);
    } else {
      // A quick hand skips hexes between two events.
      const steps = Math.ceil(Math.hypot(dx, dy) / sheet.hexWidth * 8);
      for (let step = 1; step <= steps; step++) {
        const found = sheet.find([x + dx * step / steps, y + dy * step / steps]);
        if (found) paint(found, false);
      }
    }
  }
  const was = focus;
  describe(isAligning() ? null : sheet.find(point));
  if (drag || was?.hex !== focus?.hex || (focus?.isEdge && was.side !== focus.side)) draw();
};

canvas.onpointerup = canvas.onpointercancel = () => {
  drag = null;
  map.finish();
  refresh();
};

const redrawing = action => event => {
  action(event);
  refresh();
};
canvas.onpointerleave = redrawing(() => describe(null));
canvas.oncontextmenu = event => event.preventDefault();
canvas.onwheel = event => {
  event.preventDefault();
  sheet.zoomBy(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), pointOf(event));
  draw();
};
$("zoom-in").onclick = redrawing(() => sheet.zoomBy(1.5));
$("zoom-out").onclick = redrawing(() => sheet.zoomBy(1 / 1.5));
$("fit").onclick = redrawing(() => sheet.fit());
$("undo").onclick = redrawing(() => map.undo());
$("redo").onclick = redrawing(() => map.redo());
$("tint").oninput = $("alignment").ontoggle = window.onresize = draw;

window.onkeydown = event => {
  if (event.target.matches("input:not([type=range], [type=checkbox])")) return;
  const key = event.key.toLowerCase(), isCommand = event.ctrlKey || event.metaKey;
  const button = isCommand ? { z: event.shiftKey ? "redo" : "undo", y: "redo" }[key] : { n: "next", "+": "zoom-in", "-": "zoom-out" }[key];
  if (key === " " && canvas.matches(":hover")) spaceHeld = true;
  else if (button) $(button).click();
  else return;
  event.preventDefault();
};
window.onkeyup = window.onblur = () => { spaceHeld = false; };
window.onbeforeunload = event => { if (!map.isSaved) event.preventDefault(); };

document.title = `${view.name}: map editor`;
$("title").textContent = view.name;
$("blanks").checked = map.hexes.filter(hex => !map.cell(hex, "terrain")[0]).length > map.hexes.length / 2;
addBrushes();
showFaults(view.faults);
await loadPicture();
refresh();
