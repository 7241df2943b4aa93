// Keep the rows that hold every word of the query.
const words = cb_obj.value_input.toLowerCase().split(/\s+/);
const columns = source.columns().filter((name) => name.startsWith("text")).map((name) => source.data[name]);
view.filter.indices = [...columns[0].keys()].filter((row) => {
  const text = columns.map((column) => column[row]).join(" ").toLowerCase();
  return words.every((word) => text.includes(word));
});
