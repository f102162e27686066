// What a camera's status means to an operator, in the same words on every page.
import { capitalise, countOf } from "./format.js";

const STATES = {
  connecting: { text: "Connecting", icon: "wait", tone: "warn" },
  live: { text: "Live", icon: "dot", tone: "good" },
  offline: { text: "Offline", icon: "off", tone: "bad" },
  failed: { text: "Failed", icon: "alert", tone: "bad" },
  done: { text: "Done", icon: "tick", tone: "plain" },
  unknown: { text: "Unknown", icon: "wait", tone: "plain" },
};

export const MOTION = { text: "Motion", icon: "motion", tone: "info" };

export const stateLabel = ({ state }) => STATES[state] ?? { ...STATES.unknown, text: capitalise(state) };
export const healthLabel = (health) => ({ text: capitalise(health), icon: "alert", tone: "warn" });

export const isLive = (camera) => camera.state === "live";
export const isDown = ({ state }) => state === "offline" || state === "failed";
export const isMoving = (camera) => isLive(camera) && camera.motion === true;
export const isUnhealthy = (camera) => isLive(camera) && Boolean(camera.health) && camera.health !== "ok";

// Whether its slowest stage takes longer than the time between two frames.
export const lags = (camera) => camera.stage_ms[camera.bottleneck] * camera.fps > 1000;

const isMasked = (camera) => camera.filters.includes("mask");
const isMosaic = (camera) => camera.input.startsWith("mosaic:");

// A mosaic shows other pipelines' pictures, which have been through their masks.
export const lacksMask = (camera) => !isMasked(camera) && !isMosaic(camera);

export function maskingLabel(camera) {
  if (isMasked(camera)) return { text: "Masked", icon: "masked", tone: "strong" };
  if (isMosaic(camera)) return { text: "Mosaic", icon: "mosaic", tone: "plain" };
  return { text: "No mask", icon: "eye", tone: "plain" };
}

// What is wrong with a camera although it is live.
function faultLabels(camera) {
  if (!isLive(camera)) return [];
  const outputsDown = camera.outputs.filter(isDown).length;
  return [
    isUnhealthy(camera) && healthLabel(camera.health),
    outputsDown > 0 && { text: `${countOf(outputsDown, "output")} down`, icon: "off", tone: "bad" },
    camera.isDropping && { text: lags(camera) ? `Slow ${camera.bottleneck}` : "Dropping", icon: "wait", tone: "warn" },
    camera.reason && { text: "Old filters", icon: "alert", tone: "warn" }, // Those of a reload did not suit it.
  ].filter(Boolean);
}

export const flagLabels = (camera) => [...(isMoving(camera) ? [MOTION] : []), ...faultLabels(camera)];
export const isInTrouble = (camera) => isDown(camera) || faultLabels(camera).length > 0;
