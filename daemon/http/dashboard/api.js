// The daemon's addresses, and the dashboard's own.

const SNAPSHOT_TIMEOUT_MS = 10000;

// Relative, for a proxy's sub-path. fetch() refuses a URL with a login, which the browser remembers anyway.
function daemonUrl(path) {
  const url = new URL(path, document.baseURI);
  url.username = url.password = "";
  return url.href;
}

export const statusUrl = () => daemonUrl("api/status");
export const eventsUrl = (name) => daemonUrl(`api/events?after=0&pipeline=${encodeURIComponent(name)}`);
export const liveUrl = (name, format) => daemonUrl(`live/${encodeURIComponent(name)}.${format}`);
export const snapshotUrl = (name) => daemonUrl(`snapshot/${encodeURIComponent(name)}.jpg`);

export const cameraLink = (name) => `#/camera/${encodeURIComponent(name)}`;
export const maskLink = (name) => `${cameraLink(name)}/mask`;

export function parseLink(hash) {
  const [, name, isMask] = hash.match(/^#\/camera\/([^/]+)(\/mask)?$/) ?? [];
  if (!name) return { page: "grid" };
  try {
    return { page: isMask ? "mask" : "camera", name: decodeURIComponent(name) };
  } catch {
    return { page: "camera", name };
  }
}

// A refusal is thrown, with the daemon's own words as its message.
export async function request(url, signal) {
  const reply = await fetch(url, { signal, cache: "no-store" });
  if (reply.ok) return reply;
  const isFromDaemon = reply.headers.get("Content-Type")?.startsWith("text/plain");
  const message = isFromDaemon ? (await reply.text()).trim() : `The answer was HTTP ${reply.status}.`;
  throw Object.assign(new Error(message), { status: reply.status });
}

// `width` is in CSS pixels.
export async function fetchSnapshot(name, width, signal) {
  const pixels = Math.min(Math.max(Math.ceil(width * Math.min(devicePixelRatio, 2) / 32) * 32, 32), 8192);
  const attempt = new AbortController();
  const giveUp = () => attempt.abort();
  const timer = setTimeout(giveUp, SNAPSHOT_TIMEOUT_MS);
  signal.addEventListener("abort", giveUp);
  try {
    return await (await request(`${snapshotUrl(name)}?width=${pixels}`, attempt.signal)).blob();
  } catch (error) {
    throw error.status ? error : new Error("No picture has come.");
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", giveUp);
  }
}
