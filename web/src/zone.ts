// Keeping the visitor where the photos are, and facing what they show.

import { photosOf, type Scene, type View } from "./manifest";
import type { Pose, Vec3 } from "./vectors";
import {
  angleBetween,
  axisAngle,
  clamp,
  compose,
  cross,
  distance,
  dot,
  forwardOf,
  leastBy,
  mix,
} from "./vectors";
import { normalize, subtract } from "./vectors";

/** How far the visitor may look away from a photo's axis, as a share of the angle to its nearer edge. */
const TURNING_ROOM = 0.8;

function nearestOnSegment([from, to]: [Vec3, Vec3], point: Vec3): Vec3 {
  const along = subtract(to, from);
  return mix(from, to, clamp(dot(subtract(point, from), along) / (dot(along, along) || 1), 0, 1));
}

export class Zone {
  readonly photos: View[];
  private readonly widestTurn: number;

  constructor(private readonly scene: Scene) {
    this.photos = photosOf(scene.lumigraphs[0]);
    this.widestTurn = TURNING_ROOM * Math.atan(Math.min(...scene.start.photo_field));
  }

  private nearestPlace(point: Vec3): Vec3 {
    const places = this.scene.zone.segments.map((segment) => nearestOnSegment(segment, point));
    return leastBy(places, (place) => distance(place, point)) ?? point;
  }

  /** The nearest place to `wanted` in the zone. One who is outside already, as after a path, is not pulled in. */
  allowedPosition(from: Vec3, wanted: Vec3): Vec3 {
    const radius = Math.max(this.scene.zone.radius, distance(from, this.nearestPlace(from)));
    const anchor = this.nearestPlace(wanted);
    return mix(anchor, wanted, Math.min(radius / distance(anchor, wanted), 1));
  }

  /** Of the photos that were taken around a pose, the axis that is nearest to its own. */
  private nearestAxis(pose: Pose): Vec3 {
    const gaps = this.photos.map((photo) => distance(photo.position, pose.position));
    const reach = Math.min(...gaps) + 2 * this.scene.zone.radius;
    const axes = this.photos.filter((_, index) => (gaps[index] ?? 0) <= reach).map(forwardOf);
    const forward = forwardOf(pose);
    return leastBy(axes, (axis) => angleBetween(axis, forward)) ?? forward;
  }

  /** `wanted`, turned back if it looks too far from what the photos show. */
  allowedLook(from: Pose, wanted: Pose): Pose {
    const allowance = Math.max(this.widestTurn, angleBetween(forwardOf(from), this.nearestAxis(from)));
    const axis = this.nearestAxis(wanted);
    const excess = angleBetween(forwardOf(wanted), axis) - allowance;
    if (excess <= 0) return wanted;
    const back = axisAngle(normalize(cross(forwardOf(wanted), axis)), excess);
    return { position: wanted.position, rotation: compose(back, wanted.rotation) };
  }
}
