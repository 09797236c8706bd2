// What a page says of itself. `docs/page-format.md` explains each key.

import type { Pose, Vec2, Vec3, Vec4 } from "./vectors";

export const FORMAT = 1;

export interface Manifest {
  format: number;
  title: string;
  scenes: [Scene, ...Scene[]];
  files: Record<string, number>;
}

export interface Scene {
  title: string;
  eye_distance: number;
  start: { view: number; photo_field: Vec2; covered_field: Vec2 };
  zone: { radius: number; segments: [Vec3, Vec3][] };
  paths: Path[];
  lumigraphs: [Lumigraph, ...Lumigraph[]];
}

export interface Path {
  name: string;
  seconds: number;
  is_loop: boolean;
  samples: PathSample[];
}

export interface PathSample extends Pose {
  field: number;
}

export interface Lumigraph {
  placement: Placement | null;
  k: number;
  beta: number;
  has_detail: boolean;
  is_trimmed: boolean;
  occlusion: Vec2;
  surroundings: Vec3 | null;
  photo_size: Vec2;
  tile_counts: Vec2;
  depth_size: Vec2;
  depth_offset: number;
  depth_step: number;
  proxy: string;
  views: View[];
}

export interface Placement extends Pose {
  scale: number;
  bounds: [Vec3, Vec3];
}

export interface View extends Pose {
  name: string;
  lens: Lens;
  distance: number;
  backdrop: Vec3;
  photo: Photo | null;
}

export interface Lens {
  size: Vec2;
  pinhole: Vec4;
  model: number;
  radial: Vec4;
  more_terms: Vec4;
  reach_squared: number;
  overscan: number;
}

export interface Photo {
  image: string;
  preview: string | null;
  maps: string;
  depth_pinhole: Vec4;
  exposure: Vec3;
  spread_rank: number;
}

/** A view whose photo is in the page. */
export interface PhotoView extends View {
  photo: Photo;
}

export function photosOf(lumigraph: Lumigraph): PhotoView[] {
  return lumigraph.views.filter((view): view is PhotoView => view.photo !== null);
}
