// Where a frame's time goes, and so why a camera is slow.
import { setText, showList } from "./dom.js";
import { capitalise, formatMilliseconds } from "./format.js";
import { isLive, lags } from "./labels.js";

const REMEDIES = {
  decode: "Try the camera’s smaller stream, or a lower rate.",
  upload: "Try a smaller stream, or fewer cameras on this GPU.",
  filter: "Try fewer or cheaper filters, or scale the picture down first.",
  download: "Try smaller outputs, or fewer cameras on this GPU.",
  encode: "Try a faster preset, a smaller output or a lower fps.",
  write: "Look at the disk or the network behind the outputs.",
};

function verdictOn(camera, interval) {
  const { bottleneck } = camera;
  if (!isLive(camera) || !bottleneck) return { tone: "plain", text: "No frames are being timed." };
  const time = camera.stage_ms[bottleneck];
  const slowest = `The bottleneck is ${bottleneck}, at ${formatMilliseconds(time)}.`;
  if (!interval) return { tone: "plain", text: slowest };
  const facts = `${slowest} A frame comes every ${formatMilliseconds(interval)}`;
  if (lags(camera)) return { tone: "warn", text: `${facts}, so it cannot keep up. ${REMEDIES[bottleneck] ?? ""}` };
  if (camera.isDropping) return { tone: "warn", text: `${facts}, yet some are dropped. The machine may be too busy.` };
  return { tone: "plain", text: `${facts}, so it keeps up.` };
}

// Stages run side by side, so each has the whole time between two frames, which is a full bar.
export function showStages(list, verdict, camera) {
  const interval = camera.fps > 0 ? 1000 / camera.fps : 0;
  const fullBar = Math.max(interval, ...Object.values(camera.stage_ms));
  const { tone, text } = verdictOn(camera, interval);
  showList(list, Object.entries(camera.stage_ms), "stage", (row, [stage, time]) => {
    setText(row.name, capitalise(stage));
    setText(row.time, isLive(camera) ? formatMilliseconds(time) : "–");
    row.bar.style.width = `${isLive(camera) && fullBar ? 100 * time / fullBar : 0}%`;
    row.root.classList.toggle("slowest", isLive(camera) && stage === camera.bottleneck);
  });
  list.dataset.tone = tone === "warn" ? "warn" : "info";
  verdict.dataset.tone = tone;
  setText(verdict, text);
}
