// Turns drawn areas into config lines, and says where those go.

// `masks` run before the filters, but the picture is taken after them. After these, a share means another place.
const MOVE_PIXELS = ["crop", "pad", "rotate", "dewarp", "wave"];

// `filters` are the names in the pipeline's chain, which starts with its `masks`.
export function configFor(areas, filters) {
  const options = areas.map(({ corners, style }) => `points = "${corners.join(" ")}"; style = "${style}";`);
  const movers = MOVE_PIXELS.filter((name) => filters.includes(name));
  if (movers.length) {
    return { place: "filters", movers, lines: options.map((each) => `{ type = "mask"; ${each} }`).join(",\n") };
  }
  // A second `masks` key would be an error, and replacing the first would uncover what it hides.
  if (filters[0] === "mask") return { place: "masks", lines: options.map((each) => `{ ${each} },`).join("\n") };
  const entries = options.map((each) => `  { ${each} }`).join(",\n");
  return { place: "pipeline", lines: entries && `masks = (\n${entries}\n);` };
}
