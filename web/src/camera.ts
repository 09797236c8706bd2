// Cameras and their lenses, and how the shaders take them.

import type { Lens, Placement } from "./manifest";
import type { Pose, Vec2, Vec3, Vec4 } from "./vectors";
import { add, compose, distance, dot, forwardOf, inverse, rotate, scale, subtract, X, Y, Z } from "./vectors";

export interface Camera extends Pose {
  lens: Lens;
}

/** A pinhole's focal lengths and principal point, in pixels. */
export interface Pinhole extends Pose {
  inPixels: Vec4;
}

export function pinholeLens(size: Vec2, pinhole: Vec4): Lens {
  const none: Vec4 = [0, 0, 0, 0];
  return { size, pinhole, model: 0, radial: none, more_terms: none, reach_squared: 1e6, overscan: 1 };
}

export function centredLens(size: Vec2, focal: number): Lens {
  return pinholeLens(size, [focal / size[0], focal / size[1], 0.5, 0.5]);
}

/** The lens that shows another's whole picture, centred and unstretched, in a picture of this size. */
export function fitted(lens: Lens, size: Vec2): Lens {
  const factor = Math.min(size[0] / lens.size[0], size[1] / lens.size[1]);
  const across = (factor * lens.size[0]) / size[0];
  const down = (factor * lens.size[1]) / size[1];
  const [focalX, focalY, x, y] = lens.pinhole;
  return {
    ...lens,
    size,
    pinhole: [focalX * across, focalY * down, 0.5 + (x - 0.5) * across, 0.5 + (y - 0.5) * down],
  };
}

export function pinholeOf({ position, rotation, lens }: Camera): Pinhole {
  const [focalX, focalY, x, y] = lens.pinhole;
  const [width, height] = lens.size;
  return { position, rotation, inPixels: [focalX * width, focalY * height, x * width, y * height] };
}

/** The camera moved to its right, with its picture slid so that what is at `screenDepth` stays in place. */
export function beside(camera: Camera, offset: number, screenDepth: number): Camera {
  const [focalX, focalY, x, y] = camera.lens.pinhole;
  return {
    position: add(camera.position, scale(rotate(camera.rotation, X), offset)),
    rotation: camera.rotation,
    lens: { ...camera.lens, pinhole: [focalX, focalY, x + (focalX * offset) / screenDepth, y] },
  };
}

/** A pose in the scene, in the coordinates of a lumigraph that may be placed there. */
export function within<T extends Pose>(placement: Placement | null, pose: T): T {
  if (!placement) return pose;
  const back = inverse(placement.rotation);
  const position = scale(rotate(back, subtract(pose.position, placement.position)), 1 / placement.scale);
  return { ...pose, position, rotation: compose(back, pose.rotation) };
}

/** How much two cameras differ in place and direction, roughly as an angle. */
export function unlikeness(a: Pose, b: Pose): number {
  return distance(a.position, b.position) + 0.5 * distance(forwardOf(a), forwardOf(b)) ** 2;
}

/** The shaders' `Camera`, without its first four numbers, which are never read. */
export function cameraTerms({ position, rotation, lens }: Camera): number[] {
  return [
    [...rotate(rotation, X), position[0]],
    [...rotate(rotation, Y), position[1]],
    [...rotate(rotation, Z), position[2]],
    lens.pinhole,
    lens.radial,
    lens.more_terms,
    [...lens.size, lens.reach_squared, lens.model],
  ].flat();
}

/** The three rows that take one pinhole's x, y, 1 and inverse depth to another's pixel, in homogeneous coordinates. */
export function transfer(from: Pinhole, to: Pinhole): number[] {
  const [focalX, focalY, x, y] = from.inPixels;
  const columns: Vec3[] = [
    rotate(from.rotation, [1 / focalX, 0, 0]),
    rotate(from.rotation, [0, 1 / focalY, 0]),
    rotate(from.rotation, [-x / focalX, -y / focalY, 1]),
    subtract(from.position, to.position),
  ];
  const rows: Vec3[] = [[to.inPixels[0], 0, to.inPixels[2]], [0, to.inPixels[1], to.inPixels[3]], Z];
  return rows.flatMap((row) => columns.map((column) => dot(rotate(to.rotation, row), column)));
}
