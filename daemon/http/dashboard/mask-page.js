// Draw areas on a camera's picture, and copy the config lines that hide them.
import { cameraLink, fetchSnapshot } from "./api.js";
import { fromTemplate, setEnabled, setText, showList, showPicture } from "./dom.js";
import { Drawing, coversSomething } from "./drawing.js";
import { setUpEasel } from "./easel.js";
import { countOf } from "./format.js";
import { isLive, stateLabel } from "./labels.js";
import { configFor } from "./mask-config.js";

const drawings = new Map(); // By camera, so that a look at another page loses nothing.

async function copyFrom(textarea) {
  try {
    await navigator.clipboard.writeText(textarea.value);
    return true;
  } catch { // Over plain HTTP, only localhost has navigator.clipboard.
    textarea.select();
    return document.execCommand("copy");
  }
}

export function openMaskPage(name) {
  if (!drawings.has(name)) drawings.set(name, new Drawing());
  const drawing = drawings.get(name);
  const page = fromTemplate("mask-page");
  const renderEasel = setUpEasel(page, drawing);
  const closing = new AbortController();
  let camera;
  let chain; // Tells the filters in force from earlier ones.
  let pictureChain = null;
  let isFetching = false;
  let failure = null;

  function showArea(row, area, index) {
    const covers = coversSomething(area);
    setText(row.name, `Area ${index + 1}`);
    setText(row.detail, countOf(area.corners.length, "corner") + (covers ? "" : ", hides nothing yet"));
    row.detail.dataset.tone = covers ? "plain" : "warn";
    if (row.style.value !== area.style) row.style.value = area.style;
    row.style.setAttribute("aria-label", `Style of area ${index + 1}`);
    row.style.onchange = () => drawing.setStyle(index, row.style.value);
    row.remove.setAttribute("aria-label", `Remove area ${index + 1}`);
    row.remove.onclick = () => {
      drawing.removeArea(index);
      page.undo.focus({ preventScroll: true });
    };
  }

  function showConfig() {
    const { lines, place, movers } = configFor(drawing.areas.filter(coversSomething), camera.filters);
    for (const advice of page.root.querySelectorAll("[data-place]")) advice.hidden = advice.dataset.place !== place;
    setText(page.movers, movers?.join(" and "));
    setEnabled(page.copy, Boolean(lines));
    if (page.lines.value === lines) return;
    page.lines.value = lines;
    setText(page.copied, "");
  }

  function showProblem() {
    const away = `${stateLabel(camera).text}: no picture can be taken until the camera is live. ${camera.reason ?? ""}`;
    const problem = isLive(camera) ? failure : away;
    page.problem.hidden = !problem;
    setText(page.problem, problem);
    setEnabled(page.refresh, isLive(camera));
  }

  function render() {
    renderEasel();
    showList(page.areas, drawing.areas, "area", showArea);
    page.styleNote.hidden = drawing.areas.every((area) => area.style === "fill");
    setEnabled(page.finish, drawing.canFinish);
    setEnabled(page.undo, drawing.canUndo);
    setEnabled(page.redo, drawing.canRedo);
    showConfig();
    showProblem();
  }

  async function takePicture() {
    if (isFetching || !isLive(camera) || document.hidden) return;
    const askedChain = chain;
    isFetching = true;
    try {
      await showPicture(page.picture, await fetchSnapshot(name, page.root.clientWidth, closing.signal));
      page.sheet.style.setProperty("--shape", page.picture.naturalWidth / page.picture.naturalHeight);
      page.easel.hidden = false;
      pictureChain = askedChain;
      failure = null;
    } catch (error) {
      failure = error.message;
    }
    isFetching = false;
    showProblem();
  }

  drawing.onchange = render;
  page.finish.onclick = () => drawing.finish();
  page.undo.onclick = () => drawing.undo();
  page.redo.onclick = () => drawing.redo();
  page.refresh.onclick = takePicture;
  page.copy.onclick = async () => {
    if (!page.lines.value) return;
    const isCopied = await copyFrom(page.lines);
    if (isCopied) page.copy.focus();
    setText(page.copied, isCopied ? "Copied." : "The lines are selected: copy them by hand.");
  };
  document.addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z") return;
    event.preventDefault();
    if (event.shiftKey) drawing.redo();
    else drawing.undo();
  }, { signal: closing.signal });
  setText(page.name, name);
  page.back.href = cameraLink(name);

  return {
    root: page.root,
    update(status) {
      camera = status.cameras.get(name);
      // The lines are written for the chain in force, so the picture must be of that chain too. A reload may change
      // only its options, which the status does not tell, and so may a restart.
      chain = `${status.reloads} ${camera.filters}`;
      if (!isLive(camera)) pictureChain = null;
      if (pictureChain !== chain) takePicture();
      render();
    },
    close: () => closing.abort(),
  };
}
