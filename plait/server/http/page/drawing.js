// The parts of the page that show engines. Text always goes in as text nodes, never as markup.

const HUES = 8;
const STRAND = 2.8; // pixels from one engine's strand to the next
const LABEL = 21; // pixels above an arc for its word
const BEND = 22; // pixels in which an arc leaves its node

const hues = new Map();
const ruler = document.createElement("canvas").getContext("2d");
ruler.font = "14px system-ui, sans-serif";

function hue(engine) {
  if (!hues.has(engine)) hues.set(engine, `hue-${hues.size % HUES}`);
  return hues.get(engine);
}

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const percent = (share) => `${Math.round(100 * share)}%`;

export const engineName = (engine) => html("span", { class: `engine ${hue(engine)}` }, engine);

export function braidedWord({ text, engines }, everyEngine) {
  if (!engines) return text;
  const strands = everyEngine.map((engine) =>
    html("span", { class: `strand ${engines.includes(engine) ? hue(engine) : "absent"}` }),
  );
  return html("span", { class: "word", title: engines.join(", ") }, text, html("span", { class: "strands" }, ...strands));
}

// A slot is a picture of its own, so that a long network wraps like a line of text.
export function network(slots, direction) {
  const words = slots.map((arcs) => arcs.map((arc) => arc.word || "nothing").join(" or ")).join(", ");
  const attributes = { class: "network", dir: direction, role: "img", "aria-label": words };
  return html("div", attributes, ...slots.map(slot));
}

function slot(arcs) {
  const bend = arcs.length > 1 ? BEND : 9;
  const width = 2 * bend + Math.max(12, ...arcs.map((arc) => ruler.measureText(arc.word).width));
  const node = LABEL + 6;
  let top = node - (STRAND * (arcs[0].engines.length - 1)) / 2;
  const drawn = arcs.map((arc) => {
    const strands = arc.engines.map((engine, row) => {
      const y = top + STRAND * row;
      const leave = `M0 ${node}C${bend * 0.7} ${node} ${bend * 0.2} ${y} ${bend} ${y}`;
      const arrive = `C${width - bend * 0.2} ${y} ${width - bend * 0.7} ${node} ${width} ${node}`;
      return svg("path", { class: hue(engine), d: `${leave}H${width - bend}${arrive}` });
    });
    const label = svg("text", { x: width / 2, y: top - 6 }, arc.word || "∅");
    const tip = svg("title", {}, `${percent(arc.weight)}: ${arc.engines.join(", ")}`);
    top += STRAND * arc.engines.length + LABEL;
    return svg("g", { class: arc.word ? "" : "empty" }, tip, ...strands, label);
  });
  const ends = [0, width].map((cx) => svg("circle", { cx, cy: node, r: 3.5 }));
  return svg("svg", { width, height: top - LABEL + 4 }, ...drawn, ...ends);
}
