// One camera: its video, its speed, its outputs and its events.
import { maskLink, snapshotUrl } from "./api.js";
import { fromTemplate, setText, showLabels, showList } from "./dom.js";
import { EventList } from "./event-list.js";
import { countOf, formatBytes, formatCount, formatMilliseconds, formatRate } from "./format.js";
import { flagLabels, isLive, maskingLabel, stateLabel } from "./labels.js";
import { Player } from "./player.js";
import { showStages } from "./stages.js";

const STARTING = { text: "Starting the video", icon: "wait", tone: "plain" };

function showOutput(row, output) {
  setText(row.url, output.url);
  showLabels(row.state, stateLabel(output));
  setText(row.reason, output.reason);
  setText(row.detail, [
    output.when === "motion" && "on motion",
    output.encoder !== "none" && output.encoder,
    formatBytes(output.bytes),
    `${formatCount(output.frames_dropped)} dropped`,
    countOf(output.reconnects, "reconnect"),
  ].filter(Boolean).map((fact) => fact.replaceAll(" ", "\u00a0")).join(" · "));
}

function showFacts(page, camera) {
  showLabels(page.labels, stateLabel(camera), maskingLabel(camera), ...flagLabels(camera));
  page.warning.hidden = !isLive(camera) || !camera.reason;
  setText(page.warning, camera.reason);
  setText(page.rate, isLive(camera) ? formatRate(camera.fps) : "–");
  setText(page.latency, isLive(camera) && camera.latency_ms ? formatMilliseconds(camera.latency_ms) : "–");
  setText(page.drops, formatCount(camera.frames_dropped));
  page.drops.classList.toggle("rising", camera.isDropping);
  setText(page.reconnects, formatCount(camera.reconnects));
  setText(page.input, camera.input);
  setText(page.size, camera.width ? `${camera.width} × ${camera.height}` : "–");
  setText(page.decoder, camera.decoder ?? "–");
  setText(page.filters, camera.filters.join(" → ") || "none");
  setText(page.backend, camera.backend ?? "–");
  showStages(page.stages, page.verdict, camera);
  showList(page.outputs, camera.outputs, "output", showOutput);
}

export function openCameraPage(name) {
  const page = fromTemplate("camera-page");
  const events = new EventList(name, page.events);
  let camera;
  let isPaused = false;
  let videoTrouble = STARTING;
  const player = new Player(name, page.video, page.jpegs, (failure) => {
    videoTrouble = failure && { text: "Connecting again", icon: "wait", tone: "warn", reason: failure };
    showCover();
  });

  function showCover() {
    const paused = isPaused && { text: "Paused", icon: "wait", tone: "plain" };
    const cover = isLive(camera) ? paused || videoTrouble : { ...stateLabel(camera), reason: camera.reason };
    page.cover.hidden = !cover;
    page.cover.classList.toggle("sheer", cover === paused);
    if (!cover) return;
    showLabels(page.coverTitle, cover);
    setText(page.reason, cover.reason);
  }

  // A hidden tab gives its two connections back.
  function connect() {
    if (!document.hidden && camera.state !== "unknown") events.listen();
    else events.stop();
    if (!document.hidden && isLive(camera) && !isPaused) {
      player.play(camera.fps);
    } else {
      player.stop();
      videoTrouble = STARTING;
    }
    showCover();
  }

  setText(page.name, name);
  page.maskLink.href = maskLink(name);
  page.snapshotLink.href = snapshotUrl(name);
  page.video.onresize = () => {
    const { videoWidth, videoHeight } = page.video;
    if (videoHeight) page.screen.style.setProperty("--shape", videoWidth / videoHeight);
  };
  page.fullScreen.hidden = !document.fullscreenEnabled;
  page.fullScreen.onclick = () => page.screen.requestFullscreen();
  page.pause.onclick = () => {
    isPaused = !isPaused;
    setText(page.pause, isPaused ? "Play" : "Pause");
    connect();
  };

  return {
    root: page.root,
    update(status) {
      camera = status.cameras.get(name);
      showFacts(page, camera);
      connect();
    },
    close() {
      player.stop();
      events.stop();
    },
  };
}
