// The page's binary files, which `docs/page-format.md` describes.

import { CUT_OFF, Failure } from "../failure";
import type { Lumigraph } from "../manifest";
import { clamp } from "../vectors";

const STEPS_PER_UNIT = 8192;

/** A function that gives a file's integers one by one. */
async function integersOf(file: Blob): Promise<() => number> {
  const inflated = new Response(file.stream().pipeThrough(new DecompressionStream("gzip")));
  const bytes = new Uint8Array(await inflated.arrayBuffer().catch(() => new ArrayBuffer(0)));
  let next = 0;
  return () => {
    let zigzag = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = bytes[next++];
      if (byte === undefined) throw new Failure(CUT_OFF);
      zigzag |= (byte & 0x7f) << shift;
      if (byte < 0x80) return (zigzag >>> 1) ^ -(zigzag & 1);
    }
  };
}

export interface Mesh {
  positions: Float32Array;
  corners: Uint32Array;
}

export async function decodeProxy(file: Blob): Promise<Mesh> {
  const next = await integersOf(file);
  const steps = new Int32Array(3 * next());
  const corners = new Uint32Array(3 * next());
  steps.forEach((_, index) => (steps[index] = (steps[index - 3] ?? 0) + next()));
  corners.forEach((_, index) => (corners[index] = (corners[index - 1] ?? 0) + next()));
  return { positions: Float32Array.from(steps, (step) => step / STEPS_PER_UNIT), corners };
}

export interface Maps {
  /** Negative where the photo shows something that has moved. */
  inverseDepths: Float32Array;
  /** 255 or 0. */
  usableTiles: Uint8Array;
}

export async function decodeMaps(file: Blob, lumigraph: Lumigraph): Promise<Maps> {
  const next = await integersOf(file);
  const [width, height] = lumigraph.depth_size;
  const inverseDepths = new Float32Array(width * height);
  const row = new Int32Array(width);
  for (let y = 0; y < height; y++) {
    let left = 0;
    let aboveLeft = 0;
    for (let x = 0; x < width; x++) {
      const above = row[x] ?? 0;
      const level = clamp(left + above - aboveLeft, Math.min(left, above), Math.max(left, above)) + next();
      const size = lumigraph.depth_offset * Math.expm1(Math.abs(level) * lumigraph.depth_step);
      inverseDepths[y * width + x] = Math.sign(level) * size;
      row[x] = level;
      left = level;
      aboveLeft = above;
    }
  }
  const tiles = lumigraph.tile_counts[0] * lumigraph.tile_counts[1];
  return { inverseDepths, usableTiles: new Uint8Array(tiles).map(() => 255 * next()) };
}

export async function decodePhoto(file: Blob): Promise<ImageBitmap> {
  try {
    return await createImageBitmap(file, { colorSpaceConversion: "none" });
  } catch {
    throw new Failure(CUT_OFF);
  }
}
