// Vectors, quaternions and poses, as plain arrays. A camera looks down +z, with x right and y down.

export type Vec2 = [number, number];
export type Vec3 = [number, number, number];
export type Vec4 = [number, number, number, number];
/** x, y, z, w. */
export type Quat = Vec4;

export interface Pose {
  position: Vec3;
  rotation: Quat;
}

export const ZERO: Vec3 = [0, 0, 0];
export const X: Vec3 = [1, 0, 0];
export const Y: Vec3 = [0, 1, 0];
export const Z: Vec3 = [0, 0, 1];
/** In a scene. */
export const UP = Y;

export function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}

export function add(a: Vec3, b: Vec3): Vec3 {
  return [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
}

export function subtract(a: Vec3, b: Vec3): Vec3 {
  return [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
}

export function scale(a: Vec3, factor: number): Vec3 {
  return [a[0] * factor, a[1] * factor, a[2] * factor];
}

export function dot(a: Vec3, b: Vec3): number {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

export function cross(a: Vec3, b: Vec3): Vec3 {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

export function distance(a: Vec3, b: Vec3): number {
  return Math.hypot(...subtract(a, b));
}

export function normalize(a: Vec3): Vec3 {
  return scale(a, 1 / (Math.hypot(...a) || 1));
}

export function mix(a: Vec3, b: Vec3, share: number): Vec3 {
  return add(a, scale(subtract(b, a), share));
}

/** Between unit vectors. */
export function angleBetween(a: Vec3, b: Vec3): number {
  return Math.acos(clamp(dot(a, b), -1, 1));
}

export function axisAngle(axis: Vec3, angle: number): Quat {
  return [...scale(axis, Math.sin(angle / 2)), Math.cos(angle / 2)];
}

export function inverse([x, y, z, w]: Quat): Quat {
  return [-x, -y, -z, w];
}

/** The turn `inner`, and then `outer`. */
export function compose(outer: Quat, inner: Quat): Quat {
  const a: Vec3 = [outer[0], outer[1], outer[2]];
  const b: Vec3 = [inner[0], inner[1], inner[2]];
  const axis = add(add(scale(b, outer[3]), scale(a, inner[3])), cross(a, b));
  return [...axis, outer[3] * inner[3] - dot(a, b)];
}

export function rotate([x, y, z, w]: Quat, vector: Vec3): Vec3 {
  const axis: Vec3 = [x, y, z];
  return add(vector, scale(cross(axis, add(cross(axis, vector), scale(vector, w))), 2));
}

export function forwardOf(pose: Pose): Vec3 {
  return rotate(pose.rotation, Z);
}

/** The rotation of a level camera that looks along a unit vector. */
export function lookingAlong([x, y, z]: Vec3): Quat {
  const heading = axisAngle(UP, Math.atan2(-x, -z));
  return compose(heading, axisAngle(X, Math.PI + Math.asin(clamp(y, -1, 1))));
}

/** The pose a share of the way from one to another, by the shorter turn. */
export function between(from: Pose, to: Pose, share: number): Pose {
  const [x, y, z, w] = compose(inverse(from.rotation), to.rotation);
  const angle = 2 * Math.atan2(Math.hypot(x, y, z), Math.abs(w)) * (w < 0 ? -1 : 1);
  const turn = axisAngle(normalize([x, y, z]), angle * share);
  return { position: mix(from.position, to.position, share), rotation: compose(from.rotation, turn) };
}

/** The item for which a measure is least. */
export function leastBy<T>(items: Iterable<T>, measure: (item: T) => number): T | undefined {
  let best: T | undefined;
  let least = Infinity;
  for (const item of items) {
    const value = measure(item);
    if (value < least) {
      best = item;
      least = value;
    }
  }
  return best;
}
