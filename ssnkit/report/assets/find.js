// Select the gene that was asked for, with its edges and partners, and zoom to them.
const query = cb_obj.value.trim().toLowerCase();
const { name, key, x, y } = genes.data;
const { a, b } = links.data;
const found = [...name.keys()].filter((i) => [name[i], key[i]].some((text) => text.toLowerCase() === query));
const edges = [...a.keys()].filter((i) => found.includes(a[i]) || found.includes(b[i]));
const near = [...new Set([...found, ...edges.flatMap((i) => [a[i], b[i]])])];
links.selected.indices = edges;
genes.selected.indices = near;
if (!query) status.text = "";
else if (!found.length) status.text = `${cb_obj.value} is not among the genes drawn.`;
else status.text = `Partners of ${name[found[0]]}: ${near.slice(found.length).map((i) => name[i]).join(", ")}`;
for (const [range, values] of [[plot.x_range, x], [plot.y_range, y]]) {
  const shown = near.length ? near.map((i) => values[i]) : values;
  const [low, high] = [Math.min(...shown), Math.max(...shown)];
  const room = Math.max(1, 0.07 * (high - low));
  range.setv({ start: low - room, end: high + room });
}
