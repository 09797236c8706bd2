// The photos that a frame may blend, chosen as the station chooses them.

import { unlikeness } from "../camera";
import { add, distance, dot, type Pose, scale, subtract, type Vec3, ZERO } from "../vectors";
import type { Resident, Store } from "./store";

/** So many are taken for being near the eye, and as many for being spread over the whole capture. */
const NEAREST = 28;

export interface Candidate extends Resident {
  /** How unlike the eye's its camera is. */
  gap: number;
  /** Falls from 1 to 0 as the photo is about to be dropped, so that nothing pops. */
  fade: number;
  /** What takes its exposure to the eye's. */
  gain: Vec3;
}

/** A mean in which the nearest count most, and at a gap of 0 that one alone. */
function nearMean<T>(items: T[], gapOf: (item: T) => number, valueOf: (item: T) => Vec3): Vec3 {
  let sum = ZERO;
  let total = 0;
  for (const item of items) {
    const weight = (gapOf(item) + 1e-7) ** -3;
    sum = add(sum, scale(valueOf(item), weight));
    total += weight;
  }
  return scale(sum, 1 / total);
}

/** The nearest come first. */
export function candidatesFor(store: Store, eye: Pose): Candidate[] {
  const photos = [...store.resident.values()].map((photo) => ({
    ...photo,
    gap: unlikeness(photo.view, eye),
  }));
  photos.sort((a, b) => a.gap - b.gap);
  const exposure = nearMean(
    photos,
    ({ view }) => distance(view.position, eye.position),
    ({ view }) => view.photo.exposure,
  );
  const isLimited = !store.described.is_trimmed && photos.length > 2 * NEAREST;
  const widestGap = (photos[NEAREST]?.gap ?? 0) + 1e-12;
  const candidates = photos.map((photo): Candidate => {
    const isSure = !isLimited || photo.view.photo.spread_rank < NEAREST;
    const [red, green, blue] = subtract(exposure, photo.view.photo.exposure);
    const fade = isSure ? 1 : Math.min(4 * (1 - photo.gap / widestGap), 1);
    return { ...photo, fade, gain: [Math.exp(red), Math.exp(green), Math.exp(blue)] };
  });
  return candidates.filter((candidate) => candidate.fade > 0);
}

/** The plane behind the proxy. Its dot product with a ray from the eye is the inverse of the steps to it. */
export function backdropFor(candidates: Candidate[], eye: Pose): Vec3 {
  const fromEye = ({ view }: Candidate): Vec3 => {
    const remaining = 1 - dot(view.backdrop, subtract(eye.position, view.position));
    return scale(view.backdrop, 1 / Math.max(remaining, 0.1));
  };
  return nearMean(candidates, (candidate) => candidate.gap, fromEye);
}
