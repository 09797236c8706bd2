// The frame loop. It draws only when something has changed: small while things move, and whole once they rest.

import type { Files } from "./files";
import { Gpu } from "./gpu";
import { visitInHeadset } from "./headset";
import { Input } from "./input";
import { Store } from "./lumigraph/store";
import type { Scene } from "./manifest";
import { eyeSize, Renderer, type Stereo } from "./renderer";
import { DynamicResolution } from "./resolution";
import type { Vec2 } from "./vectors";
import { Visitor } from "./visitor";

/** After so many milliseconds with no change, the picture is drawn whole. */
const REST = 200;
/** While photos arrive, the picture is drawn again after at most so many. */
const REFRESH = 800;
const MOST_CANVAS_PIXELS = 4e6;
/** The photos' pixels that a GPU is trusted with. A phone's holds fewer. */
const MOST_PHOTO_PIXELS = matchMedia("(pointer: coarse)").matches ? 48e6 : 160e6;

/** What the page around the picture hears of. */
export interface Listener {
  /** The share of the scene that has arrived. */
  onProgress(share: number): void;
  /** The visitor has moved by their own hand. */
  onInput(): void;
  /** A picture has been drawn, which is complete or will be improved on. */
  onPicture(isComplete: boolean): void;
  onFailure(error: unknown): void;
}

export class Viewer {
  visitor: Visitor;
  stereo: Stereo = "mono";
  readonly input: Input;
  private readonly gpu: Gpu;
  private readonly renderer: Renderer;
  private readonly resolution = new DynamicResolution(1 / 27);
  /** What the canvas shows. */
  private picture: "stale" | "rough" | "whole" = "stale";
  private hasNewPhotos = false;
  private isLoaded = false;
  private isInHeadset = false;
  private isScheduled = false;
  /** Times in milliseconds. `lastTick` is forgotten when the loop stops. */
  private lastChange = -Infinity;
  private lastDraw = -Infinity;
  private lastTick: number | undefined;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly files: Files,
    private readonly listener: Listener,
  ) {
    this.gpu = new Gpu(canvas);
    this.renderer = new Renderer(this.gpu);
    this.visitor = new Visitor(files.manifest.scenes[0]);
    const onMove = (): void => {
      listener.onInput();
      this.lastChange = performance.now();
      this.redraw();
    };
    this.input = new Input(canvas, () => this.visitor, onMove);
    new ResizeObserver(() => this.redraw()).observe(canvas);
  }

  /** Puts the visitor at a scene's start, and loads it unless it is shown already. */
  enter(scene: Scene): void {
    const isShown = this.renderer.stores[0]?.described === scene.lumigraphs[0];
    this.visitor = new Visitor(scene);
    if (!isShown) this.load(scene).catch((error) => this.listener.onFailure(error));
    this.redraw();
  }

  private async load(scene: Scene): Promise<void> {
    this.renderer.stores.forEach((store) => store.release());
    const mostPixels = MOST_PHOTO_PIXELS / scene.lumigraphs.length;
    const stores = scene.lumigraphs.map((lumigraph) => new Store(this.gpu, lumigraph, mostPixels));
    const parts = stores.reduce((sum, store) => sum + store.parts, 0);
    let arrived = 0;
    const onArrival = (): void => {
      if (this.renderer.stores !== stores) return;
      arrived += 1;
      this.isLoaded = arrived === parts;
      this.hasNewPhotos = true;
      this.listener.onProgress(arrived / parts);
      this.schedule();
    };
    this.renderer.stores = stores;
    this.isLoaded = false;
    this.listener.onProgress(0);
    await Promise.all(stores.map((store) => store.load(this.files, () => this.visitor.pose, onArrival)));
  }

  /** To be called after any change of what is seen. */
  redraw(): void {
    this.picture = "stale";
    this.schedule();
  }

  async enterHeadset(): Promise<void> {
    this.isInHeadset = true;
    try {
      await visitInHeadset(this.gpu, this.renderer, this.visitor);
    } finally {
      this.isInHeadset = false;
      this.redraw();
    }
  }

  private schedule(): void {
    if (this.isScheduled) return;
    this.isScheduled = true;
    requestAnimationFrame(() => {
      this.isScheduled = false;
      try {
        if (!this.isInHeadset && !this.gpu.gl.isContextLost() && this.tick(performance.now()))
          this.schedule();
        else this.lastTick = undefined;
      } catch (error) {
        this.listener.onFailure(error);
      }
    });
  }

  /** Says whether there is more to do. */
  private tick(now: number): boolean {
    // Frames that were queued behind a slow GPU would only make the picture lag.
    if (this.gpu.isBusy()) return true;
    const seconds = (now - (this.lastTick ?? now)) / 1000;
    const followsRoughFrame = this.picture !== "whole" && this.lastDraw === this.lastTick;
    this.lastTick = now;
    const isRiding = this.visitor.advance(seconds);
    if (this.input.advance(Math.min(seconds, 0.2)) || isRiding) {
      this.picture = "stale";
      this.lastChange = now;
    }
    const isMoving = now - this.lastChange < REST;
    if (isMoving && followsRoughFrame) this.resolution.note(seconds);

    if (!this.renderer.stores.some((store) => store.resident.size > 0)) return false;
    const wantsPhotos = this.hasNewPhotos && (this.isLoaded || now - this.lastDraw > REFRESH);
    const isWhole = this.isLoaded && !isMoving;
    if (this.picture === "stale" || wantsPhotos || (isWhole && this.picture === "rough")) {
      this.draw(isWhole ? 1 : this.resolution.share);
      this.picture = isWhole ? "whole" : "rough";
      this.hasNewPhotos = false;
      this.lastDraw = now;
      this.listener.onPicture(false);
      return true;
    }
    if (this.picture === "whole") this.listener.onPicture(true);
    return this.hasNewPhotos || (this.picture === "rough" && this.isLoaded);
  }

  private draw(resolution: number): void {
    const { canvas, visitor, stereo } = this;
    const area = Math.max(canvas.clientWidth * canvas.clientHeight, 1);
    const density = Math.min(devicePixelRatio, 2, Math.sqrt(MOST_CANVAS_PIXELS / area));
    const pixels = (points: number): number => Math.max(Math.round(points * density), 1);
    const size: Vec2 = [pixels(canvas.clientWidth), pixels(canvas.clientHeight)];
    if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
    const camera = visitor.camera(eyeSize(size, stereo));
    this.renderer.drawOnCanvas(
      { camera, stereo, eyeDistance: visitor.scene.eye_distance, screenDepth: visitor.focus },
      resolution,
    );
    this.gpu.submit();
  }
}
