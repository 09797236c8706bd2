// The surface that an eye sees: the proxy, or with detail the nearest photos' own depths, warped and fused.

import { type Camera, cameraTerms, type Pinhole, pinholeLens, pinholeOf, transfer } from "../camera";
import { bitsOf, GL, type Gpu, Target, type Texture } from "../gpu";
import { add, clamp, distance, forwardOf, type Vec2 } from "../vectors";
import type { Candidate } from "./candidates";
import type { Store } from "./store";

/** As in `detail/warping.wgsl`. */
const WARPED = 8;
/** The most pixels of a warped surface. Colours always have the picture's own. */
const MOST_PIXELS = 400_000;
/** The most points of a map that are warped for each of those. */
const MOST_POINTS_PER_PIXEL = 4;

export interface Surface {
  depths: Texture;
  pinhole: Pinhole;
  hasDetail: boolean;
}

/** A pinhole that sees all that an eye sees, with at most so many pixels. */
function rasterCamera(eye: Camera, mostPixels: number): Camera {
  const { size, pinhole, overscan } = eye.lens;
  const factor = Math.min(overscan, Math.sqrt(mostPixels / (size[0] * size[1])));
  const reduced: Vec2 = [Math.ceil(size[0] * factor), Math.ceil(size[1] * factor)];
  return {
    ...eye,
    lens: pinholeLens(reduced, [pinhole[0] / overscan, pinhole[1] / overscan, pinhole[2], pinhole[3]]),
  };
}

function mapPinhole({ view }: Candidate): Pinhole {
  return { position: view.position, rotation: view.rotation, inPixels: view.photo.depth_pinhole };
}

/** For each photo that is warped. One falls to 0 as the next is about to take its place, so that nothing pops. */
function weightsOf(nearestFirst: Candidate[]): number[] {
  const nearness = nearestFirst.map((photo) => 1 / (photo.gap + 1e-9));
  const next = 0.999 * (nearness[WARPED] ?? 0);
  const weights = Array.from({ length: WARPED }, (_, slot) =>
    Math.sqrt(Math.max((nearness[slot] ?? 0) - next, 0)),
  );
  const total = weights.reduce((sum, weight) => sum + weight);
  return weights.map((weight) => weight / total);
}

export class SurfacePasses {
  private readonly proxy: Target;
  private readonly depthTest: Target;
  private readonly warped: Target;
  private readonly fused: Target;

  constructor(private readonly gpu: Gpu) {
    this.proxy = new Target(gpu, GL.R32F);
    this.depthTest = new Target(gpu, GL.DEPTH_COMPONENT24);
    this.warped = new Target(gpu, GL.R32UI, { layers: WARPED });
    this.fused = new Target(gpu, GL.RGBA32F);
  }

  draw(store: Store, candidates: Candidate[], eye: Camera): Surface {
    const withMaps = store.described.has_detail ? candidates.filter((photo) => photo.hasMaps) : [];
    const hasDetail = withMaps.length > 0;
    const raster = rasterCamera(eye, hasDetail ? MOST_PIXELS : Infinity);
    const proxy = this.drawProxy(store, raster);
    return {
      depths: hasDetail ? this.fuse(store, withMaps, raster, proxy) : proxy,
      pinhole: pinholeOf(raster),
      hasDetail,
    };
  }

  private drawProxy(store: Store, raster: Camera): Texture {
    const { gl } = this.gpu;
    const texture = this.proxy.get(raster.lens.size);
    this.gpu.target({ texture }, this.depthTest.get(texture.size));
    gl.clear(GL.COLOR_BUFFER_BIT | GL.DEPTH_BUFFER_BIT);
    if (store.proxy) {
      this.gpu.use("web/proxy", { raster: Float32Array.of(0, 0, 0, 0, ...cameraTerms(raster)) });
      gl.bindVertexArray(store.proxy.vertices);
      gl.drawElements(GL.TRIANGLES, store.proxy.corners, GL.UNSIGNED_INT, 0);
      gl.bindVertexArray(null);
    }
    return texture;
  }

  private fuse(store: Store, nearestFirst: Candidate[], raster: Camera, proxy: Texture): Texture {
    const { gpu } = this;
    const warped = this.warped.get(proxy.size);
    const waysBack: number[] = [];
    for (let slot = 0; slot < WARPED; slot++) {
      gpu.target({ texture: warped, layer: slot }, this.depthTest.get(proxy.size));
      gpu.gl.clearBufferuiv(GL.COLOR, 0, [0, 0, 0, 0]);
      gpu.gl.clear(GL.DEPTH_BUFFER_BIT);
      const photo = nearestFirst[slot];
      if (photo) this.warp(store, photo, raster);
      const rows = photo ? transfer(pinholeOf(raster), mapPinhole(photo)) : new Array<number>(12).fill(0);
      waysBack.push(...rows, 1, bitsOf(photo?.layer ?? 0), 0, 0);
    }
    const fillsHoles = store.described.surroundings ? 0 : 1;
    const fused = this.fused.get(proxy.size);
    gpu.target({ texture: fused });
    gpu.fill("detail/fuse", {
      fusion: Float32Array.of(...waysBack, ...weightsOf(nearestFirst), fillsHoles, 0, 0, 0),
      warped_depths: warped,
      surface_depth: proxy,
      depth_maps: store.depthMaps,
    });
    return fused;
  }

  /** At the subject, points lie one pixel apart. Fewer would leave cracks, and more fatten outlines. */
  private warp(store: Store, photo: Candidate, raster: Camera): void {
    const map = mapPinhole(photo);
    const eye = pinholeOf(raster);
    const [width, height] = store.depthMaps.size;
    const subject = add(map.position, forwardOf(map));
    const magnification = eye.inPixels[0] / map.inPixels[0] / distance(eye.position, subject);
    const mostPoints = MOST_POINTS_PER_PIXEL * raster.lens.size[0] * raster.lens.size[1];
    const spacing = clamp(
      1 / magnification,
      Math.sqrt((width * height) / mostPoints),
      Math.min(width, height),
    );
    const columns = Math.floor(width / spacing);
    const rows = Math.floor(height / spacing);
    const lattice = [bitsOf(columns), bitsOf(rows), spacing, 1];
    const warp = Float32Array.of(
      ...transfer(map, eye),
      ...lattice,
      ...raster.lens.size,
      bitsOf(photo.layer),
      0,
    );
    this.gpu.use("web/warp", { warp, depth_maps: store.depthMaps });
    this.gpu.gl.drawArrays(GL.POINTS, 0, columns * rows);
  }
}
