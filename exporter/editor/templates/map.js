// The map as the page knows it, with its history. Every change goes to the server as soon as it is made.
//
// A value has a key: ["hex", number, column], ["side", number, number, feature] or ["picture"].

const RETRY_AFTER = 3000;
const KINDS = [/^printed\b[\s:]*[^\s:]/i, /^derived\b[\s:]*[^\s:]/i, /^stand[- ]?in\b/i];
export const BLANK = ["", ""];

// 0 for printed, 1 for derived, 2 for a stand-in, and -1 for what is no origin.
export const rank = origin => KINDS.findIndex(kind => kind.test(origin));

export async function ask(name, body) {
  const reply = await fetch(name, body ? { method: "POST", body } : {}).catch(() => {
    throw new Error("the editor has stopped in its terminal");
  });
  if (!reply.ok) throw new Error(await reply.text());
  return reply;
}

export class GameMap {
  #done = [];
  #undone = [];
  #stroke = new Map();
  #unsaved = new Map();
  #saving = null;

  // `onSave` is called with the game's faults after a save, or with an error.
  constructor(view, onSave) {
    Object.assign(this, { hexes: view.hexes, corners: view.corners, pitch: view.pitch, picture: view.picture, onSave });
    this.byId = new Map(this.hexes.map(hex => [hex.id, hex]));
    this.sides = new Map();
    for (const [a, b, feature, origin] of view.sides) this.#store(this.sideKey(a, b, feature), origin);
  }

  sideKey(a, b, feature) { return ["side", ...[a, b].sort(), feature]; }
  cell(hex, column) { return hex.cells[column] ?? BLANK; }
  words(hex, column) { return this.cell(hex, column)[0].split(" ").filter(Boolean); }
  get canUndo() { return this.#done.length > 0; }
  get canRedo() { return this.#undone.length > 0; }
  get isSaved() { return !this.#saving && !this.#unsaved.size && !this.#stroke.size; }

  get(key) {
    if (key[0] === "hex") return this.cell(this.byId.get(key[1]), key[2]);
    return key[0] === "side" ? this.sides.get(JSON.stringify(key))?.origin ?? "" : this.picture;
  }

  #store(key, value) {
    if (key[0] === "hex") this.byId.get(key[1]).cells[key[2]] = value;
    else if (key[0] === "picture") this.picture = value;
    else if (!value) this.sides.delete(JSON.stringify(key));
    else this.sides.set(JSON.stringify(key), { a: this.byId.get(key[1]), b: this.byId.get(key[2]), feature: key[3], origin: value });
  }

  // Part of a stroke, which `finish` makes one step of the history.
  set(key, after) {
    const name = JSON.stringify(key), before = this.#stroke.get(name)?.before ?? this.get(key);
    this.#store(key, after);
    if (JSON.stringify(before) === JSON.stringify(after)) this.#stroke.delete(name);
    else this.#stroke.set(name, { key, before, after });
  }

  finish() {
    if (!this.#stroke.size) return;
    const step = [...this.#stroke.values()];
    this.#stroke.clear();
    this.#done.push(step);
    this.#undone = [];
    this.#apply(step, "after");
  }

  undo() { this.#travel(this.#done, this.#undone, "before"); }
  redo() { this.#travel(this.#undone, this.#done, "after"); }

  #travel(from, to, state) {
    this.finish();
    if (!from.length) return;
    to.push(from.pop());
    this.#apply(to.at(-1), state);
  }

  #apply(step, state) {
    for (const change of step) {
      this.#store(change.key, change[state]);
      this.#unsaved.set(JSON.stringify(change.key), [change.key, change[state]]);
    }
    this.save();
  }

  // Resolves when everything is saved, or a try has failed.
  save() {
    if (this.#unsaved.size) this.#saving ??= this.#send();
    return this.#saving;
  }

  async #send() {
    let outcome;
    try {
      while (this.#unsaved.size) {
        const sent = new Map(this.#unsaved), changes = { hexes: [], sides: [] };
        for (const [[kind, hex, ...rest], value] of sent.values()) {
          if (kind === "hex") changes.hexes.push({ hex, column: rest[0], text: value[0], origin: value[1] });
          else if (kind === "side") changes.sides.push({ hex, neighbour: rest[0], feature: rest[1], origin: value });
          else changes.picture = value;
        }
        outcome = await (await ask("changes", JSON.stringify(changes))).json();
        for (const [name, change] of sent) if (this.#unsaved.get(name) === change) this.#unsaved.delete(name);
      }
    } catch (error) {
      outcome = { error };
      setTimeout(() => this.save(), RETRY_AFTER);
    }
    this.#saving = null;
    this.onSave(outcome);
  }
}
