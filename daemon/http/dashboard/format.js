// Numbers and times, as they are shown.

export const formatCount = (count) => count.toLocaleString("en");
export const countOf = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
export const formatRate = (fps) => `${fps.toFixed(fps < 9.95 ? 1 : 0)} fps`;
export const capitalise = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export function formatMilliseconds(time) {
  return time >= 1000 ? `${(time / 1000).toFixed(1)} s` : `${time.toFixed(time < 9.95 ? 1 : 0)} ms`;
}

export function formatBytes(bytes) {
  const units = ["B", "kB", "MB", "GB", "TB"];
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), units.length - 1);
  return `${(bytes / 1000 ** power).toFixed(power ? 1 : 0)} ${units[power]}`;
}

// With the day, unless that is today.
export function formatTime(date) {
  const time = date.toLocaleTimeString([], { hourCycle: "h23" });
  if (date.toDateString() === new Date().toDateString()) return time;
  return `${date.toLocaleDateString([], { month: "short", day: "numeric" })} ${time}`;
}
