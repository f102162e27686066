// Shows the page that the address names, and what concerns all pages.
// A page is { root, update(status), close() }, and may have focus().
import { parseLink } from "./api.js";
import { openCameraPage } from "./camera-page.js";
import { fromTemplate, setText, showLabels } from "./dom.js";
import { formatTime } from "./format.js";
import { openGridPage } from "./grid-page.js";
import { isInTrouble, isLive, isMoving } from "./labels.js";
import { openMaskPage } from "./mask-page.js";
import { tellChanges } from "./notices.js";
import { watchStatus } from "./status.js";

const PAGES = { grid: openGridPage, camera: openCameraPage, mask: openMaskPage, missing: openMissingPage };
const byId = (id) => document.getElementById(id);

let status = null;
let shown = null;

function openMissingPage(name) {
  const parts = fromTemplate("missing-page");
  setText(parts.name, name);
  return { root: parts.root, update() {}, close() {} };
}

function explain({ failure, heardAt }) {
  const since = heardAt ? `What you see is from ${formatTime(heardAt)}. ` : "";
  if (failure.status === 401) return `${since}It wants another token: reload this page to give it.`;
  const crowded = failure.name === "TimeoutError" ? " If several windows show live video, close some." : "";
  return `${since}This page keeps trying.${crowded}`;
}

function summarise(cameras) {
  if (status.failure) return { text: "No connection", icon: "off", tone: "bad" };
  const text = `${cameras.filter(isLive).length} of ${cameras.length} live`;
  if (cameras.some(isInTrouble)) return { text, icon: "alert", tone: "warn" };
  return { text, icon: "dot", tone: cameras.some(isLive) ? "good" : "plain" };
}

// The title is all that shows of a tab in the background.
function titleOf(cameras) {
  const troubled = cameras.filter(isInTrouble).length;
  return [
    status.failure && "No connection",
    troubled > 0 && `${troubled} in trouble`,
    cameras.some(isMoving) && "Motion",
    shown?.name,
    "framelathe",
  ].filter(Boolean).join(" · ");
}

function showSurroundings() {
  const cameras = [...status.cameras.values()];
  document.body.classList.toggle("stale", Boolean(status.failure));
  document.title = titleOf(cameras);
  setText(byId("version"), status.version);
  showLabels(byId("summary"), summarise(cameras));
  byId("refused").hidden = !status.isReloadRefused;
  byId("gone").hidden = !status.failure;
  setText(byId("gone-detail"), status.failure && explain(status));
}

function showPage() {
  const { page, name } = parseLink(location.hash);
  const kind = name === undefined || status.cameras.has(name) ? page : "missing";
  if (kind === shown?.kind && name === shown.name) return shown.page.update(status);
  const left = shown;
  left?.page.close();
  shown = { kind, name, page: PAGES[kind](name) };
  document.querySelector("main").replaceChildren(shown.page.root);
  shown.page.update(status);
  if (!left) return;
  scrollTo(0, 0);
  if (!shown.page.focus?.(left.name)) shown.page.root.querySelector("h1").focus({ preventScroll: true });
}

function render() {
  if (!status) return;
  if (status.heardAt) showPage();
  showSurroundings();
}

history.scrollRestoration = "manual";
addEventListener("hashchange", render);
document.addEventListener("visibilitychange", render);
watchStatus((next) => {
  if (status) tellChanges(next.cameras, status.cameras);
  status = next;
  render();
});
