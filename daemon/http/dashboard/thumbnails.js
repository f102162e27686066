// Keeps the grid's pictures fresh. Each costs the daemon an encode and the browser a connection, so only those in
// view are fetched, a few at a time, the stalest first.
import { fetchSnapshot } from "./api.js";
import { showPicture } from "./dom.js";

const MOST_AT_ONCE = 3;
const MOST_PER_SECOND = 16;
const SHORTEST_INTERVAL_MS = 1000;
const TICK_MS = 200;

export class Thumbnails {
  #entries = new Map(); // By the element around the picture.
  #closing = new AbortController();
  #timer = setInterval(() => this.#fetchDue(), TICK_MS);
  #inFlight = 0;
  #observer = new IntersectionObserver((changes) => {
    for (const { target, isIntersecting } of changes) {
      if (this.#entries.has(target)) this.#entries.get(target).isInView = isIntersecting;
    }
    this.#fetchDue();
  }, { rootMargin: "100px" });

  // `report` gets null after each picture, or else why there is none.
  add(frame, { name, image, isWanted, report }) {
    this.#entries.set(frame, { frame, name, image, isWanted, report, askedAt: -Infinity });
    this.#observer.observe(frame);
  }

  remove(frame) {
    this.#entries.delete(frame);
    this.#observer.unobserve(frame);
  }

  close() {
    clearInterval(this.#timer);
    this.#observer.disconnect();
    this.#entries.clear();
    this.#closing.abort();
  }

  #fetchDue() {
    if (document.hidden) return;
    const wanted = [...this.#entries.values()].filter((entry) => entry.isInView && entry.isWanted());
    const interval = Math.max(SHORTEST_INTERVAL_MS, wanted.length * 1000 / MOST_PER_SECOND);
    wanted
      .filter((entry) => !entry.isFetching && performance.now() - entry.askedAt >= interval)
      .sort((a, b) => a.askedAt - b.askedAt || 0)
      .slice(0, MOST_AT_ONCE - this.#inFlight)
      .forEach((entry) => this.#fetch(entry));
  }

  async #fetch(entry) {
    this.#inFlight++;
    entry.isFetching = true;
    entry.askedAt = performance.now();
    try {
      await showPicture(entry.image, await fetchSnapshot(entry.name, entry.frame.clientWidth, this.#closing.signal));
      entry.report(null);
    } catch (error) {
      entry.report(error.message);
    }
    entry.isFetching = false;
    this.#inFlight--;
    this.#fetchDue();
  }
}
