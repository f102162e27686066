// A camera's recent events, the newest first.
import { eventsUrl } from "./api.js";
import { setText, showLabels, showList } from "./dom.js";
import { capitalise, countOf, formatTime } from "./format.js";
import { MOTION, healthLabel, stateLabel } from "./labels.js";

const MOST_EVENTS = 50;
const RENDER_DELAY_MS = 100;

function describe(event) {
  switch (event.type) {
    case "online":
      return { ...stateLabel({ state: "live" }), text: "Online" };
    case "offline":
      return { ...stateLabel({ state: "offline" }), detail: event.reason };
    case "motion_start":
      return { ...MOTION, text: "Motion began" };
    case "motion_end":
      return { ...MOTION, text: "Motion ended", tone: "plain" };
    case "health":
      return event.reason === "ok" ? { text: "Healthy again", icon: "tick", tone: "good" } : healthLabel(event.reason);
    case "skin":
      return { text: `Skin in ${countOf(event.count, "frame")}`, icon: "eye", tone: "plain" };
    case "clip":
      return { text: `Clip of ${Math.round(event.duration)} s`, icon: "clip", tone: "strong", detail: event.path };
    default:
      return { text: capitalise(event.type), icon: "dot", tone: "plain", detail: event.reason };
  }
}

function showEvent(row, event) {
  const description = describe(event);
  showLabels(row.what, description);
  setText(row.detail, description.detail);
  setText(row.time, formatTime(new Date(event.time)));
  row.time.dateTime = event.time;
}

export class EventList {
  #name;
  #list;
  #source = null;
  #events = [];
  #renderTimer = null;

  constructor(name, list) {
    this.#name = name;
    this.#list = list;
  }

  // Call it at each status: that is what connects again after a break.
  listen() {
    if (this.#source) return;
    this.#source = new EventSource(eventsUrl(this.#name));
    this.#source.onmessage = ({ data, lastEventId }) => this.#add({ ...JSON.parse(data), id: lastEventId, count: 1 });
    // Each connection replays all that is kept, because ids mean nothing across a restart of the daemon.
    this.#source.onopen = () => {
      this.#events = [];
      this.#renderSoon();
    };
    this.#source.onerror = () => this.stop();
  }

  stop() {
    this.#source?.close();
    this.#source = null;
  }

  #add(event) {
    const [newest] = this.#events;
    if (event.type === "skin" && newest?.type === "skin") { // One comes for each frame.
      Object.assign(newest, { time: event.time, count: newest.count + 1 });
    } else {
      this.#events = [event, ...this.#events.slice(0, MOST_EVENTS - 1)];
    }
    this.#renderSoon();
  }

  #renderSoon() {
    this.#renderTimer ??= setTimeout(() => {
      this.#renderTimer = null;
      showList(this.#list, this.#events, "event", showEvent, (event) => event.id);
    }, RENDER_DELAY_MS);
  }
}
