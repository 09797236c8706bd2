// Drawing a lumigraph for one eye. `shaders/web/sources.wgsl` has the layouts that are filled in here.

import { type Camera, cameraTerms, within } from "../camera";
import { type Bindings, GL, type Gpu, Target, type Texture } from "../gpu";
import type { Lumigraph } from "../manifest";
import { type Pose, type Vec2, type Vec3, ZERO } from "../vectors";
import { backdropFor, type Candidate, candidatesFor } from "./candidates";
import type { Store } from "./store";
import { type Surface, SurfacePasses } from "./surface";

/** Its columns, and the most photos that a page has. */
const TABLE_SIZE: Vec2 = [10, 256];
const HOLE_FILL_SIZE: Vec2 = [48, 48];

function tableRow({ view, layer, fade, gain }: Candidate, described: Lumigraph): number[] {
  const camera = { ...view, lens: { ...view.lens, size: described.photo_size } };
  return [...view.position, fade, ...gain, layer, ...view.photo.depth_pinhole, ...cameraTerms(camera)];
}

function contextOf(
  described: Lumigraph,
  eye: Camera,
  surface: Surface,
  backdrop: Vec3,
  photos: number,
): Float32Array {
  const { placement, surroundings } = described;
  const rows = [
    [0, 0, 0, 0, ...cameraTerms(eye)],
    surface.pinhole.inPixels,
    [...(surroundings ?? ZERO), Number(surroundings !== null)],
    [1, ...described.occlusion, 0],
    [...backdrop, photos],
    [...(placement?.bounds[0] ?? ZERO), Number(placement !== null)],
    [...(placement?.bounds[1] ?? ZERO), placement?.scale ?? 1],
    [described.k, described.beta, Number(surface.hasDetail), 0],
  ];
  return Float32Array.from(rows.flat());
}

export class LumigraphPasses {
  private readonly surfaces: SurfacePasses;
  private readonly table: Texture;
  private readonly holeFill: Target;

  constructor(private readonly gpu: Gpu) {
    this.surfaces = new SurfacePasses(gpu);
    this.table = gpu.texture(GL.RGBA32F, TABLE_SIZE);
    this.holeFill = new Target(gpu, GL.RGBA8, { isFiltered: true });
  }

  /**
   * Draws over what `picture` has, wherever this lumigraph is nearer. `head` is between the eyes, so that both choose
   * the same photos.
   */
  draw(store: Store, head: Pose, eyeInScene: Camera, picture: Texture, depth: Texture): void {
    const { gpu } = this;
    const { described } = store;
    const eye = within(described.placement, eyeInScene);
    const candidates = candidatesFor(store, within(described.placement, head));
    if (candidates.length === 0) return;
    const rows = Float32Array.from(candidates.flatMap((photo) => tableRow(photo, described)));
    gpu.gl.texSubImage2D(
      gpu.bind(this.table),
      0,
      0,
      0,
      TABLE_SIZE[0],
      candidates.length,
      GL.RGBA,
      GL.FLOAT,
      rows,
    );

    const surface = this.surfaces.draw(store, candidates, eye);
    const sources: Bindings = {
      context: contextOf(described, eye, surface, backdropFor(candidates, eye), candidates.length),
      view_table: this.table,
      photos: store.photos,
      depth_maps: store.depthMaps,
      usable_tiles: store.usableTiles,
      surface_depth: surface.depths,
    };
    const holeFill = this.holeFill.get(HOLE_FILL_SIZE);
    gpu.target({ texture: holeFill });
    gpu.fill("web/hole_fill", { ...sources, target_size: Float32Array.of(...HOLE_FILL_SIZE, 0, 0) });
    gpu.target({ texture: picture }, depth);
    gpu.fill("web/blend", { ...sources, hole_fill: holeFill });
  }
}
