// A scan in its own OpenSeadragon viewer, with its lines over it. It loads unseen, ahead of time.
import { element } from "../dom.js";
import { whyNotShown } from "../server.js";
import { boxOf } from "./labels.js";
import { colourOf } from "./settings.js";

const { Point } = OpenSeadragon;
const SVG = "http://www.w3.org/2000/svg";
const PAN = 0.2; // of the view, for each press of a key
const HIT_SURROUNDINGS = 14; // line heights that stay in view around a hit

export class Scan {
  trouble = null; // why there is no picture
  gap = null; // why a part of the picture is missing or blurred
  #isDrawn = false;
  #isMoved = false; // by the person, who then does not want it fitted to the view
  #settle;

  /** `ready` settles once the picture is drawn, or `trouble` says why there is none. */
  constructor(record, parent, { onLine, onTrouble }) {
    this.element = parent.appendChild(element("div", { className: "scan" }));
    this.ready = new Promise((resolve) => (this.#settle = resolve));
    if (record.tiling) {
      this.#open(record);
      this.#listen(onLine, onTrouble);
    } else {
      this.trouble = record.error;
      this.#settle();
    }
  }

  /** Draws a record's lines and hits, and turns the scan upright unless it is wanted as stored. */
  draw({ lines, hits, rotation }, chosenLine, asStored) {
    if (!this.viewer) return;
    this.shapes.replaceChildren(
      ...lines.map((line) => shape(line, line === chosenLine ? "line chosen" : "line")),
      ...hits.map((hit) => shape(hit, "hit")),
    );
    const degrees = asStored ? 0 : -rotation;
    if ((this.#viewport.getRotation() - degrees) % 360) {
      this.#viewport.setRotation(degrees, true).goHome(true);
    }
  }

  /** How far the person has zoomed in and panned, in terms that suit any scan. Null if fitted. */
  get zoom() {
    if (!this.#isMoved) return null;
    const offset = this.#viewport.getCenter().minus(this.#middle);
    const homeZoom = this.#viewport.getHomeZoom();
    return {
      factor: this.#viewport.getZoom() / homeZoom,
      offset: offset.rotate(this.#viewport.getRotation()).times(homeZoom),
    };
  }

  set zoom(zoom) {
    if (this.trouble) return;
    this.#isMoved = Boolean(zoom);
    this.#viewport.goHome(true);
    if (!zoom) return;
    const homeZoom = this.#viewport.getHomeZoom();
    const offset = zoom.offset.divide(homeZoom).rotate(-this.#viewport.getRotation());
    this.#viewport.zoomTo(zoom.factor * homeZoom, null, true);
    this.#viewport.panTo(this.#middle.plus(offset), true).applyConstraints(true);
  }

  zoomBy(factor) {
    this.#isMoved = true;
    this.#viewport.zoomBy(factor).applyConstraints();
  }

  /** Brings a word to the middle, at a size at which it can be read. */
  zoomTo({ x, y, width, height }) {
    this.#isMoved = true;
    const side = Math.max(width, height) + HIT_SURROUNDINGS * Math.min(width, height);
    const left = x + (width - side) / 2;
    const top = y + (height - side) / 2;
    this.#viewport.fitBounds(this.#image.imageToViewportRectangle(left, top, side, side));
  }

  pan(across, down) {
    this.#isMoved = true;
    const step = new Point(across, down).times(PAN * this.element.clientWidth);
    this.#viewport.panBy(this.#viewport.deltaPointsFromPixels(step)).applyConstraints();
  }

  fit() {
    this.#isMoved = false;
    this.#viewport.goHome();
  }

  close() {
    this.viewer?.destroy();
    this.element.remove();
    this.#settle();
  }

  get #viewport() {
    return this.viewer.viewport;
  }

  get #image() {
    return this.viewer.world.getItemAt(0);
  }

  get #middle() {
    return this.#image.getBounds().getCenter();
  }

  #open({ width, height, rotation, tiling }) {
    this.viewer = OpenSeadragon({
      element: this.element,
      tileSources: {
        width,
        height,
        tileSize: tiling.size,
        minLevel: 0,
        maxLevel: tiling.top,
        getTileUrl: (level, column, row) => `${tiling.address}/${level}/${column}/${row}`,
      },
      degrees: -rotation,
      drawer: "canvas",
      showNavigationControl: false,
      tabIndex: -1,
      maxZoomPixelRatio: 4,
      animationTime: 0.25,
      timeout: 180_000,
      gestureSettingsMouse: { clickToZoom: false, dblClickToZoom: true },
    });
    const overlay = this.element.appendChild(document.createElementNS(SVG, "svg"));
    overlay.ariaHidden = "true";
    this.shapes = overlay.appendChild(document.createElementNS(SVG, "g"));
  }

  #listen(onLine, onTrouble) {
    const on = (name, handler) => this.viewer.addHandler(name, handler);
    on("tile-drawn", () => {
      this.#isDrawn = true;
      this.#settle();
    });
    on("tile-load-failed", async ({ tile }) => {
      const cause = await whyNotShown(tile.getUrl());
      if (this.#isDrawn) this.gap = cause;
      else this.trouble = cause;
      this.#settle();
      onTrouble();
    });
    // The text's panel narrows the view as it appears, which alone would leave the scan too small.
    const refit = () => this.#isMoved || this.#viewport.goHome(true);
    on("after-resize", () => queueMicrotask(refit)); // after the viewer's own zoom
    for (const name of ["canvas-scroll", "canvas-drag", "canvas-pinch", "canvas-double-click"]) {
      on(name, () => (this.#isMoved = true));
    }
    for (const name of ["canvas-key", "canvas-key-press"]) {
      on(name, (event) => (event.preventDefaultAction = true));
    }
    on("update-viewport", () => this.#moveShapes());
    on("canvas-click", ({ quick, position }) => quick && onLine(this.#boxAt(position)));
  }

  #moveShapes() {
    if (!this.#image) return;
    const onScreen = (x, y) => this.#image.imageToViewerElementCoordinates(new Point(x, y));
    const origin = onScreen(0, 0);
    const across = onScreen(1, 0).minus(origin);
    const down = onScreen(0, 1).minus(origin);
    const matrix = [across, down, origin].flatMap(({ x, y }) => [x, y]);
    this.shapes.setAttribute("transform", `matrix(${matrix})`);
  }

  #boxAt(position) {
    const { x, y } = this.#image.viewerElementToImageCoordinates(position);
    const lines = [...this.shapes.querySelectorAll(".line")];
    return lines.find((line) => line.isPointInFill(new DOMPoint(x, y)))?.dataset.box ?? null;
  }
}

function shape(region, className) {
  const { x, y, width, height, polygon, script } = region;
  const made = document.createElementNS(SVG, "polygon");
  made.setAttribute("points", polygon ?? [x, y, x + width, y, x + width, y + height, x, y + height]);
  made.setAttribute("class", className);
  made.dataset.box = boxOf(region);
  if (script) made.style.setProperty("--colour", colourOf(script));
  return made;
}
