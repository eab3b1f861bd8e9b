const FONT = { family: "system-ui, sans-serif", size: 12 };
const LINE = 15;
const GAPS = [1, 10, 22, 38, 58, 82]; // From a mark to its label, in pixels. Past the first, a line joins them.
const TURNS = [0, 4, 2, 6, 1, 3, 5, 7, 0.5, 3.5, 4.5, 7.5, 1.5, 2.5, 5.5, 6.5].map((k) => (k * Math.PI) / 4);
const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `${FONT.size}px ${FONT.family}`;

const lean = (part) => Math.max(-1, Math.min(1, 1.5 * part));
const overlap = (a, b) => 2 * Math.abs(a.x - b.x) < a.w + b.w && 2 * Math.abs(a.y - b.y) < a.h + b.h;

// Gives each label in turn the nearest free place in a frame, or none: zooming in then makes room for it.
function placeLabels(labels, width, height) {
  const taken = labels.map(({ x, y, size }) => ({ x, y, w: size, h: size }));
  const fits = ({ x, y, w, h }) => x > w / 2 && x < width - w / 2 && y > h / 2 && y < height - h / 2;
  return labels.flatMap((label) => {
    const w = ruler.measureText(label.text).width + 4;
    for (const gap of GAPS) {
      for (const turn of TURNS) {
        const [across, up] = [Math.cos(turn + label.heading), Math.sin(turn + label.heading)];
        const dx = (gap + label.size / 2) * across + (lean(across) * w) / 2;
        const dy = -(gap + label.size / 2) * up - (lean(up) * LINE) / 2;
        const box = { x: label.x + dx, y: label.y + dy, w, h: LINE };
        if (fits(box) && !taken.some((other) => overlap(box, other))) {
          taken.push(box);
          return [{ ...label, dx, dy, joined: gap > GAPS[0] }];
        }
      }
    }
    return [];
  });
}
