// Draws the map, and says what lies under the pointer. Its world is the picture's pixels.

const DOUBT = "#e0118b";
export const PIN_RADIUS = 16;

export class Sheet {
  image = null;
  zoom = 1;
  left = 0;
  top = 0;
  #scene = null;

  constructor(canvas, map, looks) {
    Object.assign(this, { canvas, map, pen: canvas.getContext("2d") });
    this.looks = new Map(looks.map(look => [`${look.group === "route" ? "hexside" : look.group} ${look.id}`, look]));
  }

  // Pixels to one of the grid's units, across and down.
  get scale() { return [this.map.picture.dx / this.map.pitch[0], this.map.picture.dy / this.map.pitch[1]]; }
  get hexWidth() { return this.scale[0] * this.zoom; }

  toScreen([east, south]) {
    const { x0, y0 } = this.map.picture, [across, down] = this.scale;
    return [(x0 + east * across - this.left) * this.zoom, (y0 + south * down - this.top) * this.zoom];
  }

  toPicture([x, y]) { return [x / this.zoom + this.left, y / this.zoom + this.top]; }

  // The hex at a point of the canvas, the neighbour across its nearest side, and how near its centre that is.
  find(point) {
    const [x, y] = this.toPicture(point), { x0, y0 } = this.map.picture, [across, down] = this.scale;
    const east = (x - x0) / across, south = (y - y0) / down, corners = this.map.corners;
    for (const hex of this.map.hexes) {
      const dx = east - hex.at[0], dy = south - hex.at[1];
      if (Math.abs(dx) > 0.6 || Math.abs(dy) > 0.6) continue;
      const outward = corners.map((a, side) => dx * (a[0] + corners[(side + 1) % 6][0]) + dy * (a[1] + corners[(side + 1) % 6][1]));
      const out = Math.max(...outward), side = outward.indexOf(out);
      const along = Math.sqrt(Math.max(0, dx * dx + dy * dy - out * out));
      if (out <= 0.5) return { hex, side, out, along, neighbour: this.map.byId.get(hex.around[side]) };
    }
    return null;
  }

  fit() {
    const { x0, y0, width, height, image } = this.map.picture, [across, down] = this.scale;
    const reach = axis => this.map.hexes.reduce((most, hex) => Math.max(most, hex.at[axis]), 0) + 0.8;
    const [left, top, right, bottom] = image
      ? [0, 0, width, height]
      : [x0 - 1.1 * across, y0 - 1.1 * down, x0 + reach(0) * across, y0 + reach(1) * down];
    this.zoom = 0.96 * Math.min(this.canvas.clientWidth / (right - left), this.canvas.clientHeight / (bottom - top));
    this.#centre((left + right) / 2, (top + bottom) / 2);
  }

  #centre(x, y) {
    this.left = x - this.canvas.clientWidth / 2 / this.zoom;
    this.top = y - this.canvas.clientHeight / 2 / this.zoom;
  }

  show(hex) {
    const place = this.toPicture(this.toScreen(hex.at));
    this.zoom = Math.max(this.zoom, 90 / this.scale[0]);
    this.#centre(...place);
  }

  zoomBy(factor, point = [this.canvas.clientWidth / 2, this.canvas.clientHeight / 2]) {
    const [x, y] = this.toPicture(point);
    this.zoom = Math.min(Math.max(this.hexWidth * factor, 2), 900) / this.scale[0];
    this.left = x - point[0] / this.zoom;
    this.top = y - point[1] / this.zoom;
  }

  // At the next frame. A scene has tint, pins, region, focus, terrainOf(hex) and isDoubtful(hex).
  draw(scene) {
    if (!this.#scene) requestAnimationFrame(() => this.#paint());
    this.#scene = scene;
  }

  #paint() {
    const { canvas, pen, map } = this, scene = this.#scene, size = this.hexWidth;
    const width = canvas.clientWidth, height = canvas.clientHeight;
    this.#scene = null;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { lineCap: "round", lineJoin: "round", textAlign: "center", textBaseline: "middle" });
    if (this.image) {
      pen.drawImage(this.image, -this.left * this.zoom, -this.top * this.zoom, map.picture.width * this.zoom, map.picture.height * this.zoom);
    }
    const visible = map.hexes.map(hex => [hex, this.toScreen(hex.at)])
      .filter(([, [x, y]]) => x > -size && y > -size && x < width + size && y < height + size);
    const [across, down] = this.scale;
    this.corners = map.corners.map(([east, south]) => [east * across * this.zoom, south * down * this.zoom]);
    if (!scene.pins) this.#terrain(visible, scene);
    if (size > 12 || scene.pins) {
      for (const [, centre] of visible) this.#outline(centre, scene.pins ? "#e0118bb0" : "#0005", 1);
    }
    if (!scene.pins) {
      this.#lines();
      this.#marks(visible, scene);
    }
    if (size > 34) for (const [hex, [x, y]] of visible) this.#label(hex.id, x, y - size * 0.33, size * 0.17);
    if (scene.focus) this.#focus(scene.focus);
    scene.pins?.forEach((hex, n) => this.#pin(hex, "AB"[n]));
  }

  #trace([x, y], share = 1) {
    this.pen.beginPath();
    for (const [east, south] of this.corners) this.pen.lineTo(x + east * share, y + south * share);
    this.pen.closePath();
  }

  #stroke(colour, width) {
    Object.assign(this.pen, { strokeStyle: colour, lineWidth: width });
    this.pen.stroke();
  }

  #outline(centre, colour, width, share = 1) {
    this.#trace(centre, share);
    this.#stroke(colour, width);
  }

  #dot(x, y, radius, colour, rim) {
    this.pen.beginPath();
    this.pen.arc(x, y, radius, 0, 7);
    this.pen.fillStyle = colour;
    this.pen.fill();
    this.#stroke(rim, Math.min(1.5, radius / 3));
  }

  #label(text, x, y, height) {
    const { pen } = this;
    Object.assign(pen, { font: `600 ${Math.min(height, 18)}px system-ui, sans-serif`, fillStyle: "#26221c", strokeStyle: "#fffb", lineWidth: 2.5 });
    pen.strokeText(text, x, y);
    pen.fillText(text, x, y);
  }

  // Over a picture, each hex also gets a solid chip of its colour, which a tint alone would not show.
  #terrain(visible, scene) {
    const { pen } = this;
    for (const [hex, centre] of visible) {
      const terrain = scene.terrainOf(hex);
      if (terrain === "unknown" && this.image) continue;
      pen.fillStyle = terrain ? this.looks.get(`terrain ${terrain}`)?.colour ?? "#f0f" : "#222";
      pen.globalAlpha = !terrain ? 0.3 : this.image ? scene.tint : 1;
      this.#trace(centre);
      pen.fill();
      if (this.image && terrain && scene.tint && this.hexWidth > 24) {
        pen.globalAlpha = 1;
        this.#trace([centre[0] - this.hexWidth * 0.28, centre[1]], 0.2);
        pen.fill();
        this.#stroke("#000a", 1);
      }
    }
    pen.globalAlpha = 1;
  }

  #edge(hex, side) {
    const [x, y] = this.toScreen(hex.at);
    return [side, (side + 1) % 6].map(at => [x + this.corners[at][0], y + this.corners[at][1]]);
  }

  #segment(ends) {
    this.pen.beginPath();
    for (const end of ends) this.pen.lineTo(...end);
  }

  // Lines that share a hexside get thinner, so that each shows.
  #lines() {
    const drawn = new Map();
    for (const isRoute of [false, true]) {
      for (const { a, b, feature } of this.map.sides.values()) {
        const look = this.looks.get(`hexside ${feature}`), place = `${isRoute} ${a.id} ${b.id}`;
        if ((look.group === "route") !== isRoute) continue;
        const below = drawn.get(place) ?? 0, width = Math.max(1.5, this.hexWidth * (isRoute ? 0.07 : 0.11)) / (1 + below);
        drawn.set(place, below + 1);
        this.#segment(isRoute ? [this.toScreen(a.at), this.toScreen(b.at)] : this.#edge(a, a.around.indexOf(b.id)));
        if (this.image && !below) this.#stroke("#fff9", width + 2);
        this.#stroke(look.colour, width);
      }
    }
  }

  #marks(visible, scene) {
    const { map } = this, size = this.hexWidth;
    for (const [hex, centre] of visible) {
      const [x, y] = centre, features = map.words(hex, "features"), [name] = map.cell(hex, "name");
      if (scene.region && [...map.words(hex, "regions"), ...hex.regions].includes(scene.region)) {
        this.#outline(centre, this.looks.get(`region ${scene.region}`).colour, size * 0.1, 0.78);
      }
      features.forEach((id, n) => {
        const colour = this.looks.get(`feature ${id}`)?.colour ?? "#f0f";
        this.#dot(x + (n - (features.length - 1) / 2) * size * 0.19, y + size * 0.1, size * 0.08, colour, "#fff");
      });
      if (scene.isDoubtful(hex)) this.#outline(centre, DOUBT, Math.max(1.5, size * 0.05), 0.82);
      if (name && size > 44) this.#label(name, x, y + size * 0.3, size * 0.19);
    }
  }

  #focus({ hex, side, isEdge }) {
    if (isEdge) this.#segment(this.#edge(hex, side));
    else this.#trace(this.toScreen(hex.at));
    this.#stroke("#ffd400", 3);
  }

  #pin(hex, letter) {
    const [x, y] = this.toScreen(hex.at);
    this.#dot(x, y, PIN_RADIUS, "#ffd40080", "#000");
    this.#segment([[x - PIN_RADIUS, y], [x + PIN_RADIUS, y], [x, y], [x, y - PIN_RADIUS], [x, y + PIN_RADIUS]]);
    this.#stroke("#000", 1);
    this.#label(`${letter} ${hex.id}`, x, y + PIN_RADIUS + 11, 15);
  }
}
