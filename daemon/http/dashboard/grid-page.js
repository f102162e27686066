// All cameras at a glance.
import { cameraLink } from "./api.js";
import { fromTemplate, setText, showLabels, showList } from "./dom.js";
import { formatCount, formatRate } from "./format.js";
import { flagLabels, isDown, isInTrouble, isLive, isMoving, lacksMask, maskingLabel, stateLabel } from "./labels.js";
import { Thumbnails } from "./thumbnails.js";

const CHOICES = [
  { text: "All", tone: "plain", matches: () => true },
  { text: "Trouble", tone: "bad", matches: isInTrouble },
  { text: "Motion", tone: "info", matches: isMoving },
  { text: "No mask", tone: "plain", matches: lacksMask },
];

const MOST_TILES = { single: 1, large: 4, medium: 9, small: 24, tiny: Infinity };
const WAITING = { text: "Waiting for a picture", icon: "wait", tone: "plain" };
const NO_PICTURE = { text: "No picture", icon: "alert", tone: "warn" };

// These outlast a visit to a camera's page.
let chosen = CHOICES[0];
let search = "";

const densityFor = (count) => Object.keys(MOST_TILES).find((density) => count <= MOST_TILES[density]);

function showScreen(tile) {
  const { camera } = tile;
  const isUnknown = camera.state === "unknown";
  if (!isLive(camera) && !isUnknown) tile.hasPicture = false; // An old picture would pass for a present one.
  const failure = isLive(camera) && tile.failure;
  tile.picture.hidden = !tile.hasPicture || Boolean(failure);
  tile.cover.hidden = !tile.picture.hidden;
  tile.cover.classList.toggle("waiting", isLive(camera) && !failure);
  showLabels(tile.coverTitle, failure ? NO_PICTURE : isLive(camera) ? WAITING : stateLabel(camera));
  setText(tile.reason, failure || camera.reason);
}

function makeTile({ name }, thumbnails) {
  const tile = fromTemplate("tile");
  setText(tile.name, name);
  tile.name.title = name;
  tile.link.href = cameraLink(name);
  tile.close = () => thumbnails.remove(tile.root);
  thumbnails.add(tile.root, {
    name,
    image: tile.picture,
    isWanted: () => isLive(tile.camera),
    report(failure) {
      tile.failure = failure;
      tile.hasPicture ||= !failure;
      showScreen(tile);
    },
  });
  return tile;
}

function showTile(tile, camera) {
  tile.camera = camera;
  tile.root.dataset.mood = isDown(camera) ? "down" : isMoving(camera) ? "moving" : "calm";
  showLabels(tile.state, stateLabel(camera));
  showLabels(tile.masking, maskingLabel(camera));
  tile.masking.title = maskingLabel(camera).text;
  showLabels(tile.flags, ...flagLabels(camera));
  setText(tile.rate, isLive(camera) ? formatRate(camera.fps) : "– fps");
  setText(tile.drops, `${formatCount(camera.frames_dropped)} dropped`);
  tile.drops.classList.toggle("rising", camera.isDropping);
  showScreen(tile);
}

export function openGridPage() {
  const page = fromTemplate("grid-page");
  const thumbnails = new Thumbnails();
  let cameras = [];
  let isStale = false;

  function showChoice(button, choice) {
    const count = cameras.filter(choice.matches).length;
    setText(button.text, choice.text);
    setText(button.count, isStale ? "–" : count);
    button.root.dataset.tone = count ? choice.tone : "plain";
    button.root.setAttribute("aria-pressed", choice === chosen);
    button.root.onclick = () => {
      chosen = choice;
      render();
    };
  }

  function render() {
    const isShown = (camera) => chosen.matches(camera) && camera.name.toLowerCase().includes(search.toLowerCase());
    showList(page.choices, CHOICES, "choice", showChoice);
    page.grid.dataset.density = densityFor(cameras.length);
    showList(page.grid, cameras, (camera) => makeTile(camera, thumbnails), (tile, camera) => {
      // One that ceases to match stays for as long as it has the focus.
      tile.root.hidden = !isShown(camera) && document.activeElement !== tile.link;
      showTile(tile, camera);
    }, (camera) => camera.name);
    page.empty.hidden = [...page.grid.children].some((tile) => !tile.hidden);
    setText(page.empty, cameras.length ? "No camera matches." : "The daemon runs no pipelines.");
  }

  page.search.value = search;
  page.search.oninput = () => {
    search = page.search.value;
    render();
  };

  return {
    root: page.root,
    update(status) {
      cameras = [...status.cameras.values()];
      isStale = Boolean(status.failure);
      render();
    },
    // Goes back to the tile of the camera that was just left.
    focus(name) {
      const link = [...page.grid.querySelectorAll("a")].find((each) => each.getAttribute("href") === cameraLink(name));
      link?.focus();
      return link === document.activeElement;
    },
    close: () => thumbnails.close(),
  };
}
