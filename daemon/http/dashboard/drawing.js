// The areas of a mask, and their history. An area is { corners, style }, and a corner is [x, y] in shares of the frame.

const MOST_CORNERS = 256; // What a config takes.

// A thousandth is about a pixel on the screen.
export const onFrame = (point) => point.map((share) => Math.round(Math.min(Math.max(share, 0), 1) * 1000) / 1000);

// Fewer than three corners, or corners in one line, hide nothing.
export function coversSomething({ corners }) {
  const [x, y] = corners[0];
  const rays = corners.map((corner) => [corner[0] - x, corner[1] - y]);
  return rays.some((a) => rays.some((b) => Math.abs(a[0] * b[1] - a[1] * b[0]) > 1e-9));
}

export class Drawing {
  #state = { areas: [], isOpen: false };
  #past = [];
  #future = [];
  #gesture = null;
  onchange = () => {};

  get areas() { return this.#state.areas; }
  // Whether new corners go to the last area.
  get isOpen() { return this.#state.isOpen; }
  get canFinish() { return this.isOpen && coversSomething(this.areas.at(-1)); }
  get canUndo() { return this.#past.length > 0; }
  get canRedo() { return this.#future.length > 0; }

  addCorner(point) {
    this.#change((state) => {
      if (!state.isOpen) state.areas.push({ corners: [], style: state.areas.at(-1)?.style ?? "fill" });
      state.isOpen = true;
      const { corners } = state.areas.at(-1);
      if (String(corners.at(-1)) !== String(onFrame(point))) corners.push(onFrame(point)); // Not for a double click.
    });
  }

  // Halfway to the next corner.
  insertAfter(area, corner, gesture) {
    this.#change(({ areas }) => areas[area].corners.splice(corner + 1, 0, this.midpoint(area, corner)), gesture);
  }

  midpoint(area, corner) {
    const { corners } = this.areas[area];
    const next = corners[(corner + 1) % corners.length];
    return onFrame(corners[corner].map((share, axis) => (share + next[axis]) / 2));
  }

  moveCorner(area, corner, point, gesture) {
    this.#change(({ areas }) => areas[area]?.corners.splice(corner, 1, onFrame(point)), gesture);
  }

  removeCorner(area, corner) {
    if (this.areas[area].corners.length === 1) this.removeArea(area);
    else this.#change(({ areas }) => areas[area].corners.splice(corner, 1));
  }

  removeArea(area) {
    this.#change((state) => {
      state.isOpen &&= area !== state.areas.length - 1;
      state.areas.splice(area, 1);
    });
  }

  setStyle(area, style) {
    this.#change(({ areas }) => Object.assign(areas[area], { style }));
  }

  finish() {
    if (this.canFinish) this.#change((state) => Object.assign(state, { isOpen: false }));
  }

  undo() { this.#travel(this.#past, this.#future); }
  redo() { this.#travel(this.#future, this.#past); }

  // Changes of one `gesture`, such as a drag, are undone together.
  #change(edit, gesture = null) {
    const next = structuredClone(this.#state);
    edit(next);
    if (next.areas.some(({ corners }) => corners.length > MOST_CORNERS)) return;
    if (JSON.stringify(next) === JSON.stringify(this.#state)) return;
    if (gesture === null || gesture !== this.#gesture) this.#past.push(this.#state);
    this.#future = [];
    this.#gesture = gesture;
    this.#state = next;
    this.onchange();
  }

  #travel(from, to) {
    if (!from.length) return;
    to.push(this.#state);
    this.#state = from.pop();
    this.#gesture = null;
    this.onchange();
  }
}
