// The eyes' pictures of a scene, and putting them on a screen.

import { beside, type Camera } from "./camera";
import { GL, type Gpu, Target, type Texture } from "./gpu";
import { LumigraphPasses } from "./lumigraph/passes";
import type { Store } from "./lumigraph/store";
import type { Pose, Vec2, Vec4 } from "./vectors";

export type Stereo = "mono" | "anaglyph" | "side-by-side";

/** Where a picture goes: the canvas, or a headset's display. */
export interface Screen {
  framebuffer: WebGLFramebuffer | null;
  /** Its corner and its size, in pixels from the bottom left. */
  viewport: Vec4;
}

/** What is drawn on the canvas. */
export interface Frame {
  camera: Camera;
  stereo: Stereo;
  eyeDistance: number;
  /** The depth that has no disparity. */
  screenDepth: number;
}

/** The size of one eye's picture on a canvas. */
export function eyeSize([width, height]: Vec2, stereo: Stereo): Vec2 {
  return [stereo === "side-by-side" ? Math.ceil(width / 2) : width, height];
}

/** The same camera, with its picture at a share of its side. */
export function reduced(camera: Camera, resolution: number): Camera {
  const [width, height] = camera.lens.size;
  return {
    ...camera,
    lens: { ...camera.lens, size: [Math.ceil(width * resolution), Math.ceil(height * resolution)] },
  };
}

export class Renderer {
  /** The scene's lumigraphs. */
  stores: Store[] = [];
  private readonly passes: LumigraphPasses;
  private readonly pictures: Record<"left" | "right", Target>;
  private readonly depth: Target;

  constructor(private readonly gpu: Gpu) {
    const picture = (): Target => new Target(gpu, GL.SRGB8_ALPHA8, { isFiltered: true });
    this.passes = new LumigraphPasses(gpu);
    this.pictures = { left: picture(), right: picture() };
    this.depth = new Target(gpu, GL.DEPTH_COMPONENT24);
  }

  /** The picture lasts until the next is drawn for that side. */
  drawEye(head: Pose, eye: Camera, side: "left" | "right" = "left"): Texture {
    const picture = this.pictures[side].get(eye.lens.size);
    const depth = this.depth.get(eye.lens.size);
    this.gpu.target({ texture: picture }, depth);
    this.gpu.gl.clear(GL.COLOR_BUFFER_BIT | GL.DEPTH_BUFFER_BIT);
    this.stores.forEach((store) => this.passes.draw(store, head, eye, picture, depth));
    return picture;
  }

  /** Shows a picture or, given two, their anaglyph. */
  present(screen: Screen, left: Texture, right?: Texture): void {
    const { gl } = this.gpu;
    gl.bindFramebuffer(GL.FRAMEBUFFER, screen.framebuffer);
    gl.disable(GL.DEPTH_TEST);
    gl.viewport(...screen.viewport);
    const presentation = Float32Array.of(...screen.viewport, Number(right !== undefined), 0, 0, 0);
    this.gpu.fill("web/present", { presentation, left, right: right ?? left });
  }

  /** The frame's camera has the size of one eye's part of the canvas. It is drawn at `resolution` times that. */
  drawOnCanvas({ camera, stereo, eyeDistance, screenDepth }: Frame, resolution: number): void {
    const [width, height] = camera.lens.size;
    const pane = (x: number): Screen => ({ framebuffer: null, viewport: [x, 0, width, height] });
    const small = reduced(camera, resolution);
    if (stereo === "mono") return this.present(pane(0), this.drawEye(camera, small));
    const left = this.drawEye(camera, beside(small, -eyeDistance / 2, screenDepth), "left");
    const right = this.drawEye(camera, beside(small, eyeDistance / 2, screenDepth), "right");
    if (stereo === "anaglyph") return this.present(pane(0), left, right);
    this.present(pane(0), left);
    this.present(pane(width), right);
  }
}
