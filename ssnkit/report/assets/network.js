// A network above the table of its edges. Zooming enlarges the drawing inside a box that scrolls as any other does,
// so a swipe or the wheel moves the page until the reader has zoomed in.
const MOST_NAMES = 100;
const MOST_ZOOM = 16;
const REACH = 20; // pixels within which a finger picks a gene

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

class Network extends Packed {
  async setUp() {
    Object.assign(this, await unpack(this.dataset.packed).json()); // genes, and edges: the drawn ones first
    this.table = this.querySelector("ssnkit-table");
    await this.table.ready;
    this.drawn = this.genes.filter((gene) => "x" in gene);
    this.lines = this.edges.filter((edge) => "colour" in edge).map((edge, place) => this.line(edge, place));
    this.drawing = shape("svg", { role: "img" }, ...this.lines, ...this.drawn.map((gene) => this.dot(gene)));
    this.drawing.append(...this.drawn.map((gene) => this.tag(gene)));
    this.view = element("div", { className: "view", tabIndex: 0, ariaLabel: "The network" }, this.drawing);
    this.status = element("p", { className: "picked", role: "status" });
    this.querySelector(".stand-in").replaceWith(this.controls(), this.view, this.status);
    this.listen();
    this.near = [];
    this.zoom = 1;
    new ResizeObserver(() => this.name()).observe(this.drawing);
  }

  ends(place) {
    return [this.genes[this.edges[place].a], this.genes[this.edges[place].b]];
  }

  line({ colour, width }, place) {
    const [from, to] = this.ends(place);
    const ends = { x1: `${from.x}%`, y1: `${from.y}%`, x2: `${to.x}%`, y2: `${to.y}%` };
    const numbers = this.table.rows[place].map((text, i) => `${this.table.names[i]}: ${text}`).join("\n");
    return shape("line", { ...ends, stroke: colour, "stroke-width": width }, shape("title", {}, numbers));
  }

  dot(gene) {
    const r = gene.radius;
    const outline = gene.regulates ? ["path", { d: `M${-r} 0 0 ${r} ${r} 0 0 ${-r}z` }] : ["circle", { r }];
    const mark = shape(...outline, shape("title", {}, `${gene.name}\n${gene.about}`));
    return (gene.dot = shape("svg", { class: "gene", x: `${gene.x}%`, y: `${gene.y}%`, fill: gene.colour }, mark));
  }

  tag(gene) {
    return (gene.tag = shape("text", { x: `${gene.x}%`, y: `${gene.y}%`, dy: -gene.radius - 3 }, gene.name));
  }

  controls() {
    const names = [...new Set(this.genes.map((gene) => gene.name))].sort(byName);
    const list = element("datalist", { id: `genes-${Math.random()}` }, ...names.map((name) => new Option(name)));
    this.box = element("input", { type: "search", placeholder: "Find a gene", ariaLabel: "Find a gene" });
    this.box.setAttribute("list", list.id);
    this.box.oninput = () => this.find(this.box.value.trim());
    const reset = () => {
      this.zoomTo(1);
      this.find((this.box.value = ""));
    };
    const zoomIn = button("Zoom in", () => this.zoomTo(this.zoom * 1.6));
    const zoomOut = button("Zoom out", () => this.zoomTo(this.zoom / 1.6));
    return element("div", { className: "controls" }, this.box, list, zoomIn, zoomOut, button("Reset", reset));
  }

  listen() {
    let dragged = 0;
    this.drawing.onpointerdown = () => (dragged = 0);
    this.drawing.onpointermove = (event) => {
      if (event.pointerType !== "mouse" || event.buttons !== 1) return;
      this.view.scrollBy(-event.movementX, -event.movementY);
      dragged += Math.hypot(event.movementX, event.movementY);
    };
    this.drawing.onclick = (event) => dragged < 5 && this.pick(event);
    this.view.onscrollend = () => this.name();
    this.view.onwheel = (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      const box = this.view.getBoundingClientRect();
      this.zoomTo(this.zoom * Math.exp(-event.deltaY / 300), event.x - box.x, event.y - box.y);
    };
  }

  // The point (x, y) of the view stays where it is.
  zoomTo(zoom, x = this.view.clientWidth / 2, y = this.view.clientHeight / 2) {
    const { scrollLeft, scrollTop } = this.view;
    const factor = Math.min(Math.max(zoom, 1), MOST_ZOOM) / this.zoom;
    this.zoom *= factor;
    this.drawing.style.width = this.drawing.style.height = `${100 * this.zoom}%`;
    this.view.scrollTo((scrollLeft + x) * factor - x, (scrollTop + y) * factor - y);
  }

  pixels(gene) {
    return [(gene.x * this.drawing.clientWidth) / 100, (gene.y * this.drawing.clientHeight) / 100];
  }

  pick(event) {
    const box = this.drawing.getBoundingClientRect();
    const distance = (gene) => {
      const [x, y] = this.pixels(gene);
      return Math.hypot(box.x + x - event.x, box.y + y - event.y) - gene.radius;
    };
    const nearest = this.drawn.reduce((best, gene) => (distance(gene) < distance(best) ? gene : best));
    const line = this.lines.indexOf(event.target);
    if (line >= 0 && distance(nearest) > REACH / 2) return this.select([line], "with the edge that you picked", "");
    this.box.value = distance(nearest) < REACH ? nearest.name : "";
    this.find(this.box.value, false);
  }

  find(query, centre = true) {
    if (!query) return this.select(null, "", "");
    const named = (wanted) => this.genes.filter((gene) => [gene.name, gene.key].some((text) => text.toLowerCase() === wanted));
    const touching = (genes) => [...this.edges.keys()].filter((place) => this.ends(place).some((end) => genes.includes(end)));
    const found = named(query.toLowerCase());
    const pair = !found.length && twoGenes(query.toLowerCase(), (gene) => named(gene).length);
    if (pair) {
      const [first, second] = pair.map((gene) => touching(named(gene)));
      return this.select(first.filter((place) => second.includes(place)), `with ${query}`, "");
    }
    const places = touching(found);
    this.select(places, `with ${query}`, found.length ? this.present(found[0], places) : this.absent(query), found);
    if (centre && found[0]?.dot) {
      const [x, y] = this.pixels(found[0]);
      this.view.scrollTo(x - this.view.clientWidth / 2, y - this.view.clientHeight / 2);
    }
  }

  present(gene, places) {
    const drawn = places.filter((place) => place < this.lines.length).length;
    const edges = `${gene.name} has ${counted(places.length, "edge")} ${this.among()}`;
    return `${edges}. The drawing shows ${count(drawn)}, and the table has all. ${gene.about}`;
  }

  absent(query) {
    const similar = this.genes.map((gene) => gene.name).filter((name) => name.toLowerCase().includes(query.toLowerCase()));
    const others = similar.length ? ` Other names contain it: ${similar.sort(byName).slice(0, 5).join(", ")}.` : "";
    return `${query} is absent: it has no edge ${this.among()}.${others}`;
  }

  among() {
    const whole = this.edges.length === Number(this.table.dataset.total);
    return whole ? "in this network" : `among the first ${count(this.edges.length)} of this network`;
  }

  select(places, which, sentence, first = []) {
    const chosen = new Set(places?.filter((place) => place < this.lines.length));
    const ends = [...chosen].flatMap((place) => this.ends(place));
    this.near = [...new Set([...first.filter((gene) => gene.dot), ...ends])];
    this.lines.forEach((line, place) => line.classList.toggle("faint", chosen.size > 0 && !chosen.has(place)));
    for (const gene of this.drawn) gene.dot.classList.toggle("faint", chosen.size > 0 && !this.near.includes(gene));
    this.status.textContent = sentence;
    this.table.only(places, which);
    this.name();
  }

  // Name the genes in view, the chosen or best connected first, as long as their names do not collide.
  name() {
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.view;
    const named = new Map();
    for (const gene of this.near.length ? this.near : this.drawn) {
      const [x, centre] = this.pixels(gene);
      const [y, half] = [centre - gene.radius, 4 * gene.name.length + 2];
      const inside = x > scrollLeft && x < scrollLeft + clientWidth && y > scrollTop && y < scrollTop + clientHeight;
      const collides = (other) => Math.abs(other.y - y) < 14 && Math.abs(other.x - x) < other.half + half;
      const fitted = Math.min(Math.max(x, half), this.drawing.clientWidth - half);
      gene.tag.setAttribute("dx", fitted - x);
      if (inside && named.size < MOST_NAMES && ![...named.values()].some(collides)) named.set(gene, { x: fitted, y, half });
    }
    for (const gene of this.drawn) gene.tag.style.display = named.has(gene) ? "" : "none";
  }
}
