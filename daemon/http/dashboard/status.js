// Polls the status. A poll holds none of the six connections that all of a browser's tabs share.
import { request, statusUrl } from "./api.js";

const INTERVAL_MS = 1000;
const HIDDEN_INTERVAL_MS = 5000; // A hidden tab still tells of trouble, in its title.
const TIMEOUT_MS = 5000;
const DROPS_ARE_RECENT_MS = 5000;

// The daemon counts drops since its start, but only those of late are a fault.
function withRecentDrops(camera, before) {
  const now = performance.now();
  const droppedAt = camera.frames_dropped > before?.frames_dropped ? now : before?.droppedAt;
  return { ...camera, droppedAt, isDropping: now - droppedAt < DROPS_ARE_RECENT_MS };
}

// Nothing may go on looking live once nobody vouches for it.
function asUnknown(camera) {
  const unknown = { state: "unknown", reason: null };
  const outputs = camera.outputs.map((output) => ({ ...output, ...unknown }));
  return { ...camera, ...unknown, outputs, motion: null, health: null, isDropping: false };
}

// Calls `show` with { cameras, version, reloads, isReloadRefused, heardAt, failure }. `cameras` is a Map, by name.
export function watchStatus(show) {
  let status = { cameras: new Map() };
  let timer = null;

  async function read() {
    try {
      const reply = await (await request(statusUrl(), AbortSignal.timeout(TIMEOUT_MS))).json();
      const cameras = reply.pipelines.map((each) => [each.name, withRecentDrops(each, status.cameras.get(each.name))]);
      return {
        cameras: new Map(cameras),
        version: reply.version,
        reloads: reply.reloads,
        isReloadRefused: reply.last_reload_refused,
        heardAt: new Date(),
      };
    } catch (failure) {
      const cameras = [...status.cameras].map(([name, camera]) => [name, asUnknown(camera)]);
      return { ...status, cameras: new Map(cameras), isReloadRefused: false, failure };
    }
  }

  async function poll() {
    clearTimeout(timer);
    timer = null;
    status = await read();
    timer = setTimeout(poll, document.hidden ? HIDDEN_INTERVAL_MS : INTERVAL_MS);
    show(status);
  }

  document.addEventListener("visibilitychange", () => {
    if (!document.hidden && timer !== null) poll();
  });
  poll();
}
