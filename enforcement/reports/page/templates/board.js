// The map with its counters: shows any frame of the timeline, and pans and zooms.
class Board {
  constructor(view, data) {
    this.view = view;
    this.data = data;
    this.sheet = view.querySelector(".sheet");
    this.overlay = view.querySelector(".overlay");
    this.layer = view.querySelector(".counters");
    this.piles = new Map();
    this.shown = new Map();
    this.frame = -1;
    this.camera = { x: 0, y: 0, scale: 1 };
    // Each change remembers what it replaced, so that the timeline runs both ways.
    const state = new Map();
    for (const frame of data.frames)
      for (const change of frame[4]) {
        change.push(state.get(change[0]) || []);
        state.set(change[0], change[1]);
      }
    this.listen();
  }

  seek(target) {
    const touched = new Set();
    const set = (place, pictures) => { this.shown.set(place, pictures); touched.add(place); };
    while (this.frame < target) for (const [place, now] of this.data.frames[++this.frame][4]) set(place, now);
    while (this.frame > target) for (const [place, , old] of this.data.frames[this.frame--][4]) set(place, old);
    for (const place of touched) this.drawPile(place);
  }

  drawPile(place) {
    if (!this.piles.has(place)) {
      const pile = this.layer.appendChild(document.createElement("div"));
      pile.dataset.place = place;
      this.piles.set(place, pile);
    }
    const pictures = this.shown.get(place), slots = this.data.boxes[place], size = this.data.counter;
    const names = pictures.map(picture => this.data.pictures[picture][1] || "Hidden");
    this.piles.get(place).replaceChildren(...pictures.map((picture, at) => {
      const lift = slots ? 0 : Math.min(6, 24 / pictures.length) * (at - (pictures.length - 1) / 2);
      const [x, y] = slots ? slots[at % slots.length] : this.data.hexes[place];
      const counter = document.createElement("i");
      counter.className = "p" + this.data.pictures[picture][0];
      counter.title = slots ? names[at] : names.slice().reverse().join("\n");
      counter.dataset.marks = names[at].split("\n").slice(1).join(", ");
      counter.style.cssText = `left:${x - size / 2 + lift}px;top:${y - size / 2 - lift}px`;
      return counter;
    }));
  }

  centre(place) {
    return this.data.hexes[place] || this.data.boxes[place]?.[0];
  }

  shape(name, kind, attributes, text) {
    const shape = this.overlay.appendChild(document.createElementNS(this.overlay.namespaceURI, name));
    for (const [key, value] of Object.entries({ class: kind, ...attributes })) shape.setAttribute(key, value);
    if (text !== undefined) shape.textContent = text;
  }

  outline(place, kind) {
    const centre = this.centre(place);
    if (centre) this.shape("polygon", kind, { points: this.data.outline.map(([x, y]) => [x + centre[0], y + centre[1]]).join(" ") });
  }

  arrow(places, kind) {
    const points = places.map(place => this.centre(place)).filter(Boolean);
    if (points.length < 2) return;
    const [[x1, y1], [x2, y2]] = points.slice(-2), length = Math.hypot(x2 - x1, y2 - y1);
    if (!length) return;
    // The head stops at the edge of the counter.
    const [dx, dy] = [(x2 - x1) / length, (y2 - y1) / length], size = this.data.counter;
    const along = (back, aside = 0) => [x2 - dx * back - dy * aside, y2 - dy * back + dx * aside];
    points[points.length - 1] = along(size * 0.6);
    for (const layer of ["casing", kind]) this.shape("polyline", layer, { points: points.join(" ") });
    this.shape("polygon", "head " + kind, { points: [along(size * 0.3), along(size * 0.66, size * 0.2), along(size * 0.66, -size * 0.2)].join(" ") });
  }

  label(place, text) {
    const [x, y] = this.centre(place), size = this.data.counter;
    this.shape("circle", "cost", { cx: x + size * 0.4, cy: y + size * 0.4, r: size * 0.22 });
    this.shape("text", "cost", { x: x + size * 0.4, y: y + size * 0.4, "font-size": size * (text.length > 2 ? 0.17 : 0.28) }, text);
  }

  clear() {
    this.overlay.replaceChildren();
  }

  look(x, y, scale) {
    const [width, height] = this.data.size, { clientWidth, clientHeight } = this.view;
    const least = Math.min(clientWidth / width, clientHeight / height);
    const limit = (value, low, high) => Math.min(Math.max(value, low), high);
    this.camera = { x: limit(x, 0, width), y: limit(y, 0, height), scale: limit(scale, least, 2) };
    const camera = this.camera;
    this.sheet.style.transform = `scale(${camera.scale}) translate(${-camera.x}px, ${-camera.y}px)`;
  }

  fit(places) {
    const points = places.map(place => this.centre(place)).filter(Boolean);
    const [width, height] = this.data.size, rim = this.data.counter * 5;
    if (!points.length) return this.look(width / 2, height / 2, 0);
    const [xs, ys] = [0, 1].map(axis => points.map(point => point[axis]));
    const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
    const scale = Math.min(this.view.clientWidth / (right - left + rim), this.view.clientHeight / (bottom - top + rim), 0.9);
    this.look((left + right) / 2, (top + bottom) / 2, scale);
  }

  keepInSight(place) {
    const point = this.centre(place), { x, y, scale } = this.camera;
    const outside = point && (Math.abs(point[0] - x) * scale > this.view.clientWidth * 0.42 || Math.abs(point[1] - y) * scale > this.view.clientHeight * 0.42);
    if (outside) this.look(...point, scale);
  }

  // Zooms about a point given in pixels from the middle of the view.
  zoom(factor, dx = 0, dy = 0) {
    const { x, y, scale } = this.camera;
    this.look(x, y, scale * factor);
    const now = this.camera.scale;
    this.look(x + dx / scale - dx / now, y + dy / scale - dy / now, now);
  }

  pan(dx, dy) {
    const { x, y, scale } = this.camera;
    this.look(x - dx / scale, y - dy / scale, scale);
  }

  listen() {
    const view = this.view, pointers = new Map();
    const spread = () => { const [a, b] = pointers.values(); return Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY); };
    view.onpointerdown = event => {
      if (event.target.closest("button")) return;
      pointers.set(event.pointerId, event);
      view.setPointerCapture(event.pointerId);
    };
    view.onpointerup = view.onpointercancel = event => pointers.delete(event.pointerId);
    view.onpointermove = event => {
      const last = pointers.get(event.pointerId);
      if (!last) return;
      const before = pointers.size === 2 && spread();
      pointers.set(event.pointerId, event);
      if (before) this.zoom(spread() / before);
      this.pan((event.clientX - last.clientX) / pointers.size, (event.clientY - last.clientY) / pointers.size);
    };
    view.addEventListener("wheel", event => {
      event.preventDefault();
      const box = view.getBoundingClientRect();
      this.zoom(event.deltaY < 0 ? 1.2 : 1 / 1.2, event.clientX - box.left - box.width / 2, event.clientY - box.top - box.height / 2);
    }, { passive: false });
  }
}
