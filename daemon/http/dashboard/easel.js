// Shows a drawing over the picture, and edits it by mouse, touch and keyboard.
import { fromTemplate, setText, showList } from "./dom.js";
import { onFrame } from "./drawing.js";

const SNAP_PIXELS = 10;
const DRAG_PIXELS = 4;
const STEP = 0.01;
const LONG_STEP = 0.1;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

function place(element, [x, y]) {
  element.style.left = `${100 * x}%`;
  element.style.top = `${100 * y}%`;
}

function stepped(point, event) {
  return onFrame(point.map((share, axis) => share + ARROWS[event.key][axis] * (event.shiftKey ? LONG_STEP : STEP)));
}

// Returns a function that shows the drawing as it is now.
export function setUpEasel({ easel, sheet, shapes, handles, crosshair, position }, drawing) {
  const handleOf = new WeakMap();
  let cross = [0.5, 0.5];
  let drag = null;

  // A sliver left open along an edge is the usual leak of a mask, so the edges attract.
  function pointAt({ clientX, clientY }) {
    const box = sheet.getBoundingClientRect();
    const share = (offset, length) => (offset < SNAP_PIXELS ? 0 : offset > length - SNAP_PIXELS ? 1 : offset / length);
    return onFrame([share(clientX - box.left, box.width), share(clientY - box.top, box.height)]);
  }

  function moveCross(point) {
    cross = point;
    place(crosshair, point);
    setText(position, `x ${point[0]}, y ${point[1]}`);
  }

  function focusCorner(area, corner) {
    const isIt = (handle) => handle.kind === "corner" && handle.area === area && handle.corner === corner;
    ([...handles.children].find((element) => isIt(handleOf.get(element))) ?? easel).focus({ preventScroll: true });
  }

  const closesArea = ({ kind, area, corner }) =>
    kind === "corner" && corner === 0 && area === drawing.areas.length - 1 && drawing.canFinish;

  function startDrag(event) {
    const handle = handleOf.get(event.target);
    drag = handle && event.button === 0 ? { ...handle, from: [event.clientX, event.clientY] } : null;
    if (!drag) return;
    easel.setPointerCapture(event.pointerId);
    if (handle.kind === "midpoint") drawing.insertAfter(drag.area, drag.corner++, drag);
  }

  function continueDrag(event) {
    if (!drag || !easel.hasPointerCapture(event.pointerId)) return;
    drag.hasMoved ||= Math.hypot(event.clientX - drag.from[0], event.clientY - drag.from[1]) > DRAG_PIXELS;
    if (!drag.hasMoved) return;
    moveCross(pointAt(event));
    drawing.moveCorner(drag.area, drag.corner, cross, drag);
  }

  function endDrag() {
    if (!drag) return;
    if (!drag.hasMoved && closesArea(drag)) drawing.finish();
    focusCorner(drag.area, drag.corner);
  }

  // A click rather than a press, so that a finger can scroll the page across the picture.
  function addCorner(event) {
    if (drag || handleOf.has(event.target)) return;
    moveCross(pointAt(event));
    drawing.addCorner(cross);
  }

  // These two return whether the key was theirs.
  function pressOnEasel(event) {
    if (event.key in ARROWS) moveCross(stepped(cross, event));
    else if (event.key === "Enter" || event.key === " ") drawing.addCorner(cross);
    else return false;
    return true;
  }

  function pressOnCorner(event, handle) {
    const { area, corner, point } = handle;
    if (event.key in ARROWS) {
      moveCross(stepped(point, event));
      drawing.moveCorner(area, corner, cross, event.target);
    } else if (event.key === "Delete" || event.key === "Backspace") {
      drawing.removeCorner(area, corner);
      focusCorner(area, Math.max(corner - 1, 0));
    } else if (event.key === "Insert" || event.key === "+") {
      drawing.insertAfter(area, corner);
      focusCorner(area, corner + 1);
    } else if ((event.key === "Enter" || event.key === " ") && closesArea(handle)) {
      drawing.finish();
    } else {
      return false;
    }
    return true;
  }

  easel.onpointerdown = startDrag;
  easel.onpointermove = continueDrag;
  easel.onpointerup = endDrag;
  easel.onclick = addCorner;
  easel.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const handle = handleOf.get(event.target);
    if (event.key === "Escape") drawing.finish();
    else if (handle ? pressOnCorner(event, handle) : pressOnEasel(event)) event.preventDefault();
  };
  place(crosshair, cross);

  function listHandles() {
    return drawing.areas.flatMap(({ corners }, area) => corners.flatMap((point, corner) => {
      const own = { kind: "corner", area, corner, point };
      // While an area is open, a press beside its corners means a new corner.
      if (drawing.isOpen && area === drawing.areas.length - 1) return [own];
      return [own, { kind: "midpoint", area, corner, point: drawing.midpoint(area, corner) }];
    }));
  }

  function showHandle({ root }, handle) {
    const { kind, area, corner, point } = handle;
    handleOf.set(root, handle);
    place(root, point);
    if (kind !== "corner") return;
    root.classList.toggle("closes", closesArea(handle));
    root.setAttribute("aria-label", `Area ${area + 1}, corner ${corner + 1}, at x ${point[0]}, y ${point[1]}`);
    setText(root, corner === 0 ? area + 1 : "");
  }

  return function render() {
    const hadFocus = handles.contains(document.activeElement);
    showList(shapes, drawing.areas, () => ({ root: fromTemplate("shape").polygon }), ({ root }, area, index) => {
      root.setAttribute("points", area.corners.join(" "));
      root.classList.toggle("open", drawing.isOpen && index === drawing.areas.length - 1);
    });
    showList(handles, listHandles(), ({ kind }) => fromTemplate(kind), showHandle,
      ({ kind, area, corner }) => `${kind} ${area} ${corner}`);
    if (hadFocus && !handles.contains(document.activeElement)) easel.focus({ preventScroll: true });
  };
}
