// Name the genes in view, the selected and best connected first, as long as their names do not collide.
const { name, x, y, degree } = genes.data;
const across = plot.inner_width / (plot.x_range.end - plot.x_range.start);
const up = plot.inner_height / (plot.y_range.end - plot.y_range.start);
const inside = (value, range) => range.start <= value && value <= range.end;
const collide = (i, j) =>
  Math.abs(y[i] - y[j]) * up < 13 && Math.abs(x[i] - x[j]) * across < 3.9 * (name[i].length + name[j].length);
const selected = [...genes.selected.indices];
const named = [];
for (const i of selected.length ? selected : [...name.keys()].sort((i, j) => degree[j] - degree[i])) {
  const visible = inside(x[i], plot.x_range) && inside(y[i], plot.y_range);
  if (visible && named.length < limit && !named.some((j) => collide(i, j))) named.push(i);
}
tags.data = { x: named.map((i) => x[i]), y: named.map((i) => y[i]), name: named.map((i) => name[i]) };
