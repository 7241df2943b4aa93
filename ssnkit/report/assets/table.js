// An HTML table that sorts, filters and pages through all the rows that the page holds.
const PAGE = 100;
const asNumber = (text) => Number(text.replaceAll(",", "").replace("inf", "Infinity"));
const byName = new Intl.Collator("en", { numeric: true }).compare;

class Table extends Packed {
  async setUp() {
    this.rows = await unpack(this.dataset.packed).json();
    this.headings = [...this.querySelectorAll("th")];
    this.names = this.headings.map((heading) => heading.textContent);
    this.status = this.querySelector("[role=status]");
    this.atFirst = this.querySelectorAll("tbody tr").length;
    this.more = button("Show more rows", () => this.show(this.limit + PAGE));
    this.status.after(" ", this.more);
    this.watchWidth();
    if (this.rows.length > 1) {
      this.headings.forEach((heading, i) => heading.replaceChildren(button(this.names[i], () => this.sort(i))));
    }
    if (this.rows.length > Math.min(10, this.atFirst) && !this.closest("ssnkit-network")) {
      const box = element("input", { type: "search", placeholder: "Filter rows", ariaLabel: "Filter rows" });
      box.oninput = () => this.filter(box.value.trim());
      this.prepend(box);
    }
    this.only(null);
  }

  // A number at the edge fades out, so that 1e-12 is not read as 1e-1.
  watchWidth() {
    const scroll = this.querySelector(".scroll");
    const cue = element("p", { className: "count hint", hidden: true }, "Scroll sideways for more columns →");
    scroll.before(cue);
    scroll.onscroll = () => {
      cue.hidden = scroll.scrollWidth <= scroll.clientWidth;
      scroll.classList.toggle("cut", scroll.scrollLeft + scroll.clientWidth < scroll.scrollWidth - 1);
    };
    const watch = new ResizeObserver(scroll.onscroll);
    for (const part of [scroll, scroll.firstElementChild]) watch.observe(part);
  }

  // Keep the rows at these places, or all rows. `which` describes them, as in "that match TP53".
  only(places, which = "") {
    this.places = places ?? [...this.rows.keys()];
    this.which = which;
    this.show(places ? Math.max(PAGE, this.atFirst) : this.atFirst);
  }

  // A word that occurs whole is taken whole, so that CXCL1 does not bring up CXCL10.
  filter(query) {
    if (!query) return this.only(null);
    this.texts ??= this.rows.map((row) => ` ${row.join(" ").toLowerCase().replace(/, |–/g, " ")} `);
    const typed = query.toLowerCase().split(/[\s–]+|,(?!\d)/);
    const occurs = (word) => this.texts.some((text) => text.includes(word));
    const genesOf = (word) => !occurs(word) && twoGenes(word, (gene) => occurs(` ${gene} `));
    const words = typed.filter(Boolean).flatMap((word) => genesOf(word) || word);
    const whole = words.map((word) => occurs(` ${word} `));
    const parts = words.map((word, i) => (whole[i] ? ` ${word} ` : word));
    const places = [...this.rows.keys()].filter((place) => parts.every((part) => this.texts[place].includes(part)));
    const partly = places.length && whole.includes(false) ? " only as part of a longer word" : "";
    this.only(places, `with “${query}”${partly}`);
  }

  // Each press moves on: upwards, downwards, and back to the table's own order.
  sort(column) {
    const next = { null: "ascending", ascending: "descending", descending: null }[this.headings[column].ariaSort];
    this.headings.forEach((heading, i) => (heading.ariaSort = i === column ? next : null));
    this.show(this.limit);
  }

  ordered() {
    const column = this.headings.findIndex((heading) => heading.ariaSort);
    if (column < 0) return this.places;
    const sign = this.headings[column].ariaSort === "ascending" ? 1 : -1;
    const compare = this.headings[column].className === "number" ? (a, b) => asNumber(a) - asNumber(b) : byName;
    const cell = (place) => this.rows[place][column];
    const empty = (place) => cell(place) === "–" || cell(place) === "";
    return [...this.places].sort((a, b) => empty(a) - empty(b) || sign * compare(cell(a), cell(b)));
  }

  show(limit) {
    this.limit = limit;
    const shown = this.ordered().slice(0, limit);
    const cell = (text, column) => element("td", { className: this.headings[column].className }, text);
    const lines = shown.map((place) => element("tr", {}, ...this.rows[place].map(cell)));
    this.querySelector("tbody").replaceChildren(...lines);
    this.more.hidden = shown.length === this.places.length;
    this.status.textContent = this.sentence(shown.length);
  }

  sentence(shown) {
    const among = `among ${counted(this.rows.length, "row")}`;
    if (!this.which) return `Showing ${count(shown)} of ${counted(Number(this.dataset.total), "row")}.`;
    if (!shown) return `There is no row ${this.which}, ${among}.`;
    return `Showing ${count(shown)} of ${counted(this.places.length, "row")} ${this.which}, ${among}.`;
  }
}
