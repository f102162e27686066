// Tells what has broken or mended since the last status, whichever page is open.
import { cameraLink } from "./api.js";
import { fromTemplate, setText, showLabels } from "./dom.js";
import { healthLabel, isDown, isLive, isUnhealthy, stateLabel } from "./labels.js";

const MOST_NOTICES = 3;
const SHOWN_MS = 10000;

const notices = document.getElementById("notices");

function changeOf(camera, before) {
  const { name } = camera;
  if (!before || before.state === "unknown") return null;
  if (isDown(camera) && camera.state !== before.state) {
    const text = `${name} ${camera.state === "failed" ? "has failed" : "is offline"}`;
    return { ...stateLabel(camera), text, why: camera.reason };
  }
  if (isLive(camera) && isDown(before)) return { ...stateLabel(camera), text: `${name} is back` };
  if (isUnhealthy(camera) && camera.health !== before.health) {
    return { ...healthLabel(camera.health), text: `${name} is ${camera.health}` };
  }
  const lost = camera.outputs.find((output, index) => isDown(output) && before.outputs[index]?.state === "live");
  return lost && { ...stateLabel(lost), text: `${name} has lost an output`, why: lost.reason };
}

function show(name, change) {
  const notice = fromTemplate("notice");
  showLabels(notice.what, change);
  setText(notice.why, change.why);
  notice.link.href = cameraLink(name);
  notice.link.onclick = notice.dismiss.onclick = () => setTimeout(() => notice.root.remove());
  const expire = () => {
    if (notice.root.matches(":hover, :focus-within") || document.hidden) setTimeout(expire, SHOWN_MS);
    else notice.root.remove();
  };
  setTimeout(expire, SHOWN_MS);
  notices.append(notice.root);
  if (notices.children.length > MOST_NOTICES) notices.firstElementChild.remove();
}

export function tellChanges(cameras, before) {
  for (const [name, camera] of cameras) {
    const change = changeOf(camera, before.get(name));
    if (change) show(name, change);
  }
}
