// A scan in its own OpenSeadragon viewer, with its lines over it. It loads unseen, ahead of time.
import { element, whyNotShown } from "./site.js";

const SVG = "http://www.w3.org/2000/svg";
const PAN = 0.2; // of the view, for each press of a key

export class Scan {
  /** `ready` settles once the picture is drawn, or `trouble` says why there is none. */
  constructor(record, parent, onLine) {
    this.element = parent.appendChild(element("div", { className: "scan" }));
    this.isReady = false;
    this.ready = new Promise((resolve) => {
      this.settle = (trouble) => {
        if (this.isReady) return;
        Object.assign(this, { isReady: true, trouble });
        if (trouble) this.element.replaceChildren(element("p", { className: "empty" }, trouble));
        resolve();
      };
    });
    if (record.tiling) this.#open(record, onLine);
    else this.settle(record.error);
  }

  #open({ width, height, rotation, tiling: { address, size, top } }, onLine) {
    const getTileUrl = (level, column, row) => `${address}/${level}/${column}/${row}`;
    this.viewer = OpenSeadragon({
      element: this.element,
      tileSources: { width, height, tileSize: size, minLevel: 0, maxLevel: top, getTileUrl },
      degrees: -rotation,
      drawer: "canvas",
      showNavigationControl: false,
      tabIndex: -1,
      maxZoomPixelRatio: 4,
      animationTime: 0.25,
      timeout: 180_000,
      gestureSettingsMouse: { clickToZoom: false, dblClickToZoom: true },
    });
    this.overlay = this.element.appendChild(document.createElementNS(SVG, "svg"));
    this.overlay.ariaHidden = "true";
    this.shapes = this.overlay.appendChild(document.createElementNS(SVG, "g"));
    const on = (name, handler) => this.viewer.addHandler(name, handler);
    on("tile-drawn", () => this.settle());
    on("tile-load-failed", async ({ tile }) => this.settle(await whyNotShown(tile.getUrl())));
    // The text's panel narrows the view as it appears, which alone would leave the scan too small.
    const refit = () => this.isMoved || this.viewer.viewport.goHome(true);
    on("after-resize", () => queueMicrotask(refit)); // after the viewer's own zoom
    for (const name of ["canvas-scroll", "canvas-drag", "canvas-pinch", "canvas-double-click"]) {
      on(name, () => (this.isMoved = true));
    }
    on("update-viewport", () => this.#follow());
    for (const name of ["canvas-key", "canvas-key-press"]) {
      on(name, (event) => (event.preventDefaultAction = true));
    }
    on("canvas-click", ({ quick, position }) => quick && onLine(this.#lineAt(position)));
  }

  /** Draws a record's lines and hits, and turns the scan upright unless it is wanted as stored. */
  draw({ lines, hits, rotation }, chosen, asStored) {
    if (!this.viewer) return;
    const classOf = (line) => (line.order === chosen ? "line chosen" : "line");
    this.shapes.replaceChildren(
      ...lines.map((line) => shape(line, classOf(line))),
      ...hits.map((hit) => shape(hit, "hit")),
    );
    const degrees = asStored ? 0 : -rotation;
    if ((this.viewer.viewport.getRotation() - degrees) % 360) {
      this.viewer.viewport.setRotation(degrees, true).goHome(true);
    }
  }

  zoom(factor) {
    this.isMoved = true;
    this.viewer?.viewport.zoomBy(factor).applyConstraints();
  }

  pan(across, down) {
    this.isMoved = true;
    const viewport = this.viewer?.viewport;
    const step = new OpenSeadragon.Point(across, down).times(PAN * this.element.clientWidth);
    viewport?.panBy(viewport.deltaPointsFromPixels(step)).applyConstraints();
  }

  fit() {
    this.isMoved = false;
    this.viewer?.viewport.goHome();
  }

  close() {
    this.viewer?.destroy();
    this.element.remove();
  }

  #follow() {
    const image = this.viewer.world.getItemAt(0);
    if (!image) return;
    const at = (x, y) => image.imageToViewerElementCoordinates(new OpenSeadragon.Point(x, y));
    const origin = at(0, 0);
    const [across, down] = [at(1, 0), at(0, 1)].map((point) => point.minus(origin));
    const matrix = [across, down, origin].flatMap(({ x, y }) => [x, y]);
    this.shapes.setAttribute("transform", `matrix(${matrix})`);
  }

  #lineAt(position) {
    const { x, y } = this.viewer.world.getItemAt(0).viewerElementToImageCoordinates(position);
    const lines = [...this.shapes.querySelectorAll(".line")];
    const found = lines.find((line) => line.isPointInFill(new DOMPoint(x, y)));
    return found ? Number(found.dataset.line) : null;
  }
}

function shape({ x, y, width, height, polygon, order, colour }, className) {
  const made = document.createElementNS(SVG, "polygon");
  const box = [x, y, x + width, y, x + width, y + height, x, y + height];
  made.setAttribute("points", polygon ?? box);
  made.setAttribute("class", className);
  made.dataset.line = order;
  if (colour) made.style.setProperty("--colour", colour);
  return made;
}
