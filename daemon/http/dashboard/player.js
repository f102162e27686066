// Plays a camera's live stream. A <video src> would buffer for seconds, and fall further behind at each hiccup,
// so the stream is fed to it by hand and kept near its newest frame.
import { liveUrl, request } from "./api.js";
import { sleep } from "./dom.js";

const Source = window.MediaSource ?? window.ManagedMediaSource;
const RETRY_MS = 1000;
const SILENCE_MS = 15000; // The daemon itself ends a stream after 8 s without a picture.
const CUSHION_SECONDS = 0.2;
const JUMP_SECONDS = 1;
const KEPT_SECONDS = 10;

function nextEvent(target, type, signal) {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) return abort();
    signal.addEventListener("abort", abort);
    target.addEventListener(type, () => resolve(signal.removeEventListener("abort", abort)), { once: true });
  });
}

// The avcC box holds a version, and then the three bytes that name the profile and level.
function codecIn(bytes) {
  const tag = [..."avcC"].map((letter) => letter.charCodeAt(0));
  const at = bytes.findIndex((_, start) => tag.every((code, offset) => bytes[start + offset] === code));
  if (at < 0 || at + 8 > bytes.length) return null;
  return `avc1.${[...bytes.subarray(at + 5, at + 8)].map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}

async function readHead(read) {
  let head = new Uint8Array();
  while (!codecIn(head)) head = new Uint8Array(await new Blob([head, await read()]).arrayBuffer());
  return head;
}

// Hurries over a small lag, and jumps over a large one or a gap.
function catchUp(video, frameSeconds) {
  const { buffered } = video;
  if (!buffered.length || video.seeking) return;
  const start = buffered.start(buffered.length - 1);
  const end = buffered.end(buffered.length - 1);
  const cushion = CUSHION_SECONDS + 2 * frameSeconds;
  const excess = end - video.currentTime - cushion;
  if (video.currentTime < start || excess > JUMP_SECONDS) video.currentTime = Math.max(start, end - cushion);
  else if (excess > CUSHION_SECONDS) video.playbackRate = 1.2;
  else if (excess < 0) video.playbackRate = 1;
  if (video.paused) video.play().catch(() => {}); // It is tried again with the next frame.
}

export class Player {
  #name;
  #video;
  #image;
  #report;
  #playing = null;
  #frameSeconds = 0;

  // `report` gets null when pictures show, or else why they do not.
  constructor(name, video, image, report) {
    this.#name = name;
    this.#video = video;
    this.#image = image;
    this.#report = report;
    video.onplaying = image.onload = () => report(null);
  }

  play(fps) {
    this.#frameSeconds = 1 / Math.max(fps, 1);
    if (this.#playing) return;
    this.#playing = new AbortController();
    this.#keepPlaying(this.#playing.signal);
  }

  // Hangs up, as the daemon encodes for as long as anyone listens. The video keeps its last picture.
  stop() {
    this.#playing?.abort();
    this.#playing = null;
    this.#video.pause();
    this.#image.removeAttribute("src");
  }

  async #keepPlaying(stopped) {
    const hasH264 = Boolean(Source?.isTypeSupported('video/mp4; codecs="avc1.42e01e"'));
    this.#video.hidden = !hasH264;
    this.#image.hidden = hasH264;
    while (!stopped.aborted) {
      const attempt = new AbortController();
      const hangUp = () => attempt.abort();
      stopped.addEventListener("abort", hangUp);
      try {
        await (hasH264 ? this.#playMp4(attempt) : this.#playJpegs(attempt));
      } catch (error) {
        if (!stopped.aborted) this.#report(error.status ? error.message : "The video broke off.");
      }
      hangUp();
      stopped.removeEventListener("abort", hangUp);
      await sleep(RETRY_MS, stopped);
    }
  }

  async #playMp4(attempt) {
    const { signal } = attempt;
    const video = this.#video;
    const inTime = (promise) => {
      const timer = setTimeout(() => attempt.abort(), SILENCE_MS);
      return promise.finally(() => clearTimeout(timer));
    };
    const reader = (await inTime(request(liveUrl(this.#name, "mp4"), signal))).body.getReader();
    const read = async () => {
      const { value, done } = await inTime(reader.read());
      if (done) throw new Error("The stream has ended.");
      return value;
    };
    const head = await readHead(read);
    signal.throwIfAborted();

    const source = new Source();
    const url = URL.createObjectURL(source);
    video.src = url;
    await nextEvent(source, "sourceopen", signal).finally(() => URL.revokeObjectURL(url));
    const buffer = source.addSourceBuffer(`video/mp4; codecs="${codecIn(head)}"`);
    for (let bytes = head; ; bytes = await read()) {
      buffer.appendBuffer(bytes); // Throws once the video has had an error, which starts a new attempt.
      await nextEvent(buffer, "updateend", signal);
      catchUp(video, this.#frameSeconds);
      if (buffer.buffered.length && video.currentTime - buffer.buffered.start(0) > 2 * KEPT_SECONDS) {
        buffer.remove(0, video.currentTime - KEPT_SECONDS);
        await nextEvent(buffer, "updateend", signal);
      }
    }
  }

  // An <img> does not tell when its stream ends, so it gets a new one now and then, lest it freeze unnoticed.
  async #playJpegs({ signal }) {
    this.#image.src = `${liveUrl(this.#name, "mjpeg")}?at=${Date.now()}`; // The same URL would give an old picture.
    const failure = nextEvent(this.#image, "error", signal).then(() => Promise.reject(new Error("It has failed.")));
    await Promise.race([failure, sleep(SILENCE_MS, signal)]);
  }
}
