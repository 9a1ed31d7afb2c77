// A scan in its own OpenSeadragon viewer, with its lines over it. It loads unseen, ahead of time.
import { element } from "../dom.js";
import { whyNotShown } from "../server.js";
import { boxOf } from "./labels.js";
import { colourOf } from "./settings.js";

const { Point } = OpenSeadragon;
const SVG = "http://www.w3.org/2000/svg";
const PAN_STEP = 0.2; // of the view's width, for each press of a key
const AT_ONCE = true; // tells OpenSeadragon to move without animation
const HIT_SURROUNDINGS = 14; // line heights that stay in view around a hit

export class Scan {
  trouble = null; // why there is no picture
  gap = null; // why a part of the picture is missing or blurred
  #isDrawn = false;
  #isMoved = false; // by the person, who then does not want it fitted to the view
  #markReady; // resolves `ready`

  /**
   * Starts loading a page's picture inside `parent`. The promise `ready` resolves once it is drawn,
   * or once `trouble` says why it cannot be. `onLine(box)` is called for a click, with the line
   * under it or null, and `onTrouble()` when a tile fails.
   */
  constructor(record, parent, { onLine, onTrouble }) {
    this.element = parent.appendChild(element("div", { className: "scan" }));
    this.ready = new Promise((resolve) => (this.#markReady = resolve));
    if (record.tiling) {
      this.#open(record);
      this.#listen(onLine, onTrouble);
    } else {
      this.trouble = record.error;
      this.#markReady();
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
    const mustTurn = (this.#viewport.getRotation() - degrees) % 360 !== 0;
    if (mustTurn) this.#viewport.setRotation(degrees, AT_ONCE).goHome(AT_ONCE);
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

  /** Takes over what `zoom` gave for another scan. */
  set zoom(zoom) {
    if (this.trouble) return;
    this.#isMoved = Boolean(zoom);
    this.#viewport.goHome(AT_ONCE);
    if (!zoom) return;
    const homeZoom = this.#viewport.getHomeZoom();
    const offset = zoom.offset.divide(homeZoom).rotate(-this.#viewport.getRotation());
    this.#viewport.zoomTo(zoom.factor * homeZoom, null, AT_ONCE);
    this.#viewport.panTo(this.#middle.plus(offset), AT_ONCE).applyConstraints(AT_ONCE);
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

  /** Moves the view by one step. `across` and `down` are each -1, 0 or 1. */
  pan(across, down) {
    this.#isMoved = true;
    const step = new Point(across, down).times(PAN_STEP * this.element.clientWidth);
    this.#viewport.panBy(this.#viewport.deltaPointsFromPixels(step)).applyConstraints();
  }

  fit() {
    this.#isMoved = false;
    this.#viewport.goHome();
  }

  close() {
    this.viewer?.destroy();
    this.element.remove();
    this.#markReady();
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

  /** Makes the viewer, and the SVG over it that holds the outlines. */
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
      this.#markReady();
    });
    on("tile-load-failed", async ({ tile }) => {
      const cause = await whyNotShown(tile.getUrl());
      if (this.#isDrawn) this.gap = cause;
      else this.trouble = cause;
      this.#markReady();
      onTrouble();
    });
    // The text's panel narrows the view as it appears, which alone would leave the scan too small.
    const refit = () => {
      if (!this.#isMoved) this.#viewport.goHome(AT_ONCE);
    };
    on("after-resize", () => queueMicrotask(refit)); // after the viewer's own zoom
    for (const name of ["canvas-scroll", "canvas-drag", "canvas-pinch", "canvas-double-click"]) {
      on(name, () => (this.#isMoved = true));
    }
    // OpenSeadragon's own keys would clash with the viewer's.
    for (const name of ["canvas-key", "canvas-key-press"]) {
      on(name, (event) => (event.preventDefaultAction = true));
    }
    on("update-viewport", () => this.#moveShapes());
    on("canvas-click", ({ quick, position }) => {
      if (quick) onLine(this.#boxAt(position)); // and not the end of a drag
    });
  }

  /** Moves the outlines, which are in the scan's pixels, to where the scan now is on screen. */
  #moveShapes() {
    if (!this.#image) return;
    const onScreen = (x, y) => this.#image.imageToViewerElementCoordinates(new Point(x, y));
    const origin = onScreen(0, 0);
    const across = onScreen(1, 0).minus(origin);
    const down = onScreen(0, 1).minus(origin);
    const matrix = [across, down, origin].flatMap(({ x, y }) => [x, y]);
    this.shapes.setAttribute("transform", `matrix(${matrix})`);
  }

  /** Returns the box of the line under a point on screen, or null. */
  #boxAt(position) {
    const { x, y } = this.#image.viewerElementToImageCoordinates(position);
    const lines = [...this.shapes.querySelectorAll(".line")];
    return lines.find((line) => line.isPointInFill(new DOMPoint(x, y)))?.dataset.box ?? null;
  }
}

/** Returns an SVG polygon for a line or a hit: its traced outline, or else its box. */
function shape(region, className) {
  const { x, y, width, height, polygon, script } = region;
  const made = document.createElementNS(SVG, "polygon");
  const corners = [x, y, x + width, y, x + width, y + height, x, y + height];
  made.setAttribute("points", polygon ?? corners);
  made.setAttribute("class", className);
  made.dataset.box = boxOf(region);
  if (script) made.style.setProperty("--colour", colourOf(script));
  return made;
}
