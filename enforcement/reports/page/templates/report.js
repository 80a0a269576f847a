// Joins the list of findings, its filters and the timeline to the board.
const element = id => document.getElementById(id);
const data = JSON.parse(element("data").textContent);
const cards = [...document.querySelectorAll(".finding")];
const board = data.table && new Board(element("view"), data.table);
const frames = board ? data.table.frames : [];
let chosen = null;

function filter() {
  const verdicts = new Set([...document.querySelectorAll(".verdicts :checked")].map(box => box.value));
  const words = element("search").value.toLowerCase().split(/\s+/), side = element("side").value, rule = element("rule").value;
  let shown = 0;
  for (const card of cards) {
    const it = card.dataset;
    card.words ??= card.textContent.toLowerCase();
    const fits = verdicts.has(it.verdict) && (!side || it.side === side) && (!rule || it.rule === rule) && words.every(word => card.words.includes(word));
    if (card.hidden === fits) card.hidden = !fits;
    shown += fits;
  }
  element("count").textContent = `${shown} of ${cards.length} shown`;
}

function go(frame) {
  board.seek(Math.min(Math.max(frame, 0), frames.length - 1));
  const [file, step, moment, caption, changes, drag] = frames[board.frame];
  element("slider").value = board.frame;
  element("phase").value = element("phase").querySelector(`[data-moment="${moment}"]`).value;
  element("where").textContent = board.frame ? `${data.table.files[file]}, step ${step}` : "";
  element("caption").textContent = caption;
  board.clear();
  board.arrow(drag, "drag");
  return drag.at(-1) || (board.frame && changes[0]?.[0]);
}

function step(frame) {
  board.keepInSight(go(frame));
}

function stepPhase(by) {
  const starts = [...element("phase").options].map(option => +option.value);
  step((by > 0 ? starts.find(start => start > board.frame) : starts.findLast(start => start < board.frame)) ?? (by > 0 ? frames.length : 0));
}

function illustrate({ frame, hexes, path = [], costs = [], zoc = [], arrows = [] }) {
  go(frame);
  const involved = [...hexes, ...path];
  if (path.length || arrows.length) board.clear();
  for (const hex of zoc) board.outline(hex, "zoc");
  for (const hex of hexes) board.outline(hex, "focus");
  board.arrow(path, "path");
  costs.forEach((cost, at) => board.label(path[at + 1], cost));
  for (const [start, end, kind] of arrows) {
    board.arrow([start, end], kind);
    involved.push(start, end);
  }
  if (involved.length) board.fit(involved);
}

function choose(card) {
  chosen?.removeAttribute("aria-current");
  (chosen = card).setAttribute("aria-current", "true");
  card.hidden = false;
  card.focus({ preventScroll: true });
  card.scrollIntoView({ block: "nearest" });
  if (board) illustrate(data.pictures[cards.indexOf(card)]);
}

function link(card) {
  history.replaceState(null, "", "#" + card.id);
  choose(card);
}

function chooseNext(by) {
  const shown = cards.filter(card => !card.hidden), at = shown.indexOf(chosen);
  const next = at < 0 ? shown[0] : shown[at + by];
  if (next) link(next);
}

function followLink() {
  const card = element(location.hash.slice(1));
  if (cards.includes(card)) choose(card);
}

const keys = { j: () => chooseNext(1), k: () => chooseNext(-1), "/": () => element("search").focus() };
if (board) {
  const phases = element("phase"), seen = new Set();
  frames.forEach(([, , moment], at) => {
    if (seen.has(moment)) return;
    seen.add(moment);
    const [turn, name] = data.table.moments[moment];
    if (phases.lastElementChild?.label !== `Turn ${turn}`) phases.appendChild(document.createElement("optgroup")).label = `Turn ${turn}`;
    phases.lastElementChild.appendChild(new Option(name, at)).dataset.moment = moment;
  });
  phases.onchange = () => step(+phases.value);
  Object.assign(element("slider"), { max: frames.length - 1, oninput: event => step(+event.target.value) });
  Object.assign(keys, {
    ArrowRight: () => step(board.frame + 1), ArrowLeft: () => step(board.frame - 1),
    "]": () => stepPhase(1), "[": () => stepPhase(-1),
    "+": () => board.zoom(1.3), "-": () => board.zoom(1 / 1.3), 0: () => board.fit([]),
    w: () => board.pan(0, 120), a: () => board.pan(120, 0), s: () => board.pan(0, -120), d: () => board.pan(-120, 0),
  });
  go(frames.length - 1);
  board.fit([...board.shown].filter(([place, pile]) => pile.length && data.table.hexes[place]).map(([place]) => place));
}
for (const button of document.querySelectorAll("[data-key]")) button.onclick = keys[button.dataset.key];
document.onkeydown = event => {
  const typing = event.target.matches("input[type=search], select") || (event.target.matches("input[type=range]") && event.key.startsWith("Arrow"));
  if (typing || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(keys, event.key)) return;
  event.preventDefault();
  keys[event.key]();
};
element("findings").onclick = event => {
  const card = event.target.closest(".finding");
  if (card && !String(getSelection())) {
    event.preventDefault();
    link(card);
  }
};
element("filters").oninput = filter;
onhashchange = followLink;
onbeforeprint = () => document.querySelectorAll("details").forEach(part => { part.open = true; });
filter();
followLink();
