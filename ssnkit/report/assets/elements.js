// What the page's three elements share. Names reach the page only as text, never as markup.
const count = (n) => n.toLocaleString("en");
const counted = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const button = (label, onclick) => element("button", { type: "button", onclick }, label);

// The two genes of an edge that was typed as HLA-A-HLA-B, if it can be cut into two names.
function twoGenes(text, isGene) {
  const cuts = [...text.matchAll(/[-–]|,? +/g)].map((cut) => [text.slice(0, cut.index), text.slice(cut.index + cut[0].length)]);
  return cuts.find((ends) => ends.every(isGene));
}

function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

// JupyterLab takes an output out of the document and puts it back as one scrolls, so each is set up only once.
class Packed extends HTMLElement {
  connectedCallback() {
    this.ready ??= this.setUp();
  }
}

class Download extends Packed {
  setUp() {
    const name = this.dataset.name;
    const save = async () => {
      const href = URL.createObjectURL(new Blob([await unpack(this.dataset.packed).blob()], { type: "text/csv" }));
      element("a", { href, download: name }).click();
    };
    this.replaceChildren(button(`Download ${name}`, save));
    return true;
  }
}
