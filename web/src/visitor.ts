// Where the visitor is in a scene, and every way that they can move in it.

import { type Camera, centredLens, fitted, unlikeness } from "./camera";
import type { Lens, Path, Scene, View } from "./manifest";
import type { Pose, Vec2, Vec3 } from "./vectors";
import { add, axisAngle, between, clamp, compose, dot, forwardOf, leastBy, lookingAlong } from "./vectors";
import { normalize, rotate, scale, subtract, UP, X } from "./vectors";
import { Zone } from "./zone";

const GLIDE_SECONDS = 0.7;
/** The sine of the pitch past which a camera is taken to look straight up or down, and so to have no level. */
const STEEP = 0.96;
/** The edge of a photo is feathered, so the picture stops a little short of it. */
const INSET = 0.95;
/** The most that a photo is enlarged, past where all of it shows, to fill the picture by itself. */
const MOST_CROP = 1.35;

/** A move that goes on by itself. */
interface Ride {
  seconds: number;
  elapsed: number;
  poseAt(share: number): Pose;
  /** The tangent of half the field of view, from top to bottom, if the ride has its own. */
  field?: number;
  path?: Path;
}

function levelled(pose: Pose): Pose {
  const forward = forwardOf(pose);
  return {
    position: pose.position,
    rotation: Math.abs(forward[1]) > STEEP ? pose.rotation : lookingAlong(forward),
  };
}

/** From a photo's very place the lumigraph is that photo, passers-by and all. A tiny step avoids that. */
function besidePhoto(photo: Pose): Pose {
  return levelled({ ...photo, position: add(photo.position, rotate(photo.rotation, [1e-4, 0, 0])) });
}

export class Visitor {
  pose: Pose = { position: [0, 0, 1], rotation: [1, 0, 0, 0] };
  /** How far ahead the point is that an orbit turns about, and that has no disparity. */
  focus = 1;
  readonly zone: Zone;
  private ride: Ride | undefined;
  /** A view's own lens, which is looked through until the next ride. */
  private lens: Lens | undefined;

  constructor(readonly scene: Scene) {
    this.zone = new Zone(scene);
    this.place(besidePhoto(this.home));
  }

  private get home(): Pose {
    return this.scene.lumigraphs[0].views[this.scene.start.view] ?? this.pose;
  }

  /** The path that is playing. */
  get path(): Path | undefined {
    return this.ride?.path;
  }

  /** The start photo fills the picture, unless that would crop much of it and the others cover what lies beside it. */
  camera(size: Vec2): Camera {
    if (this.lens) return { ...this.pose, lens: fitted(this.lens, size) };
    const focalsFor = (field: Vec2): Vec2 => [size[0] / 2 / field[0], size[1] / 2 / field[1]];
    const [across, down] = focalsFor(this.scene.start.covered_field);
    const ofPhoto = focalsFor(this.scene.start.photo_field);
    const mostCrop = this.scene.lumigraphs[0].surroundings ? 1 : MOST_CROP;
    const filled = Math.min(Math.max(...ofPhoto), mostCrop * Math.min(...ofPhoto));
    const ofPath = this.ride?.field && Math.max(size[1] / 2 / this.ride.field, across / INSET);
    return { ...this.pose, lens: centredLens(size, ofPath ?? Math.max(across, down, filled) / INSET) };
  }

  private nearestPhoto(): View | undefined {
    return leastBy(this.zone.photos, (photo) => unlikeness(photo, this.pose));
  }

  private place({ position, rotation }: Pose): void {
    this.pose = { position, rotation };
    const photo = this.nearestPhoto();
    if (!photo) return;
    const subject = add(photo.position, scale(forwardOf(photo), photo.distance));
    this.focus = Math.max(dot(subtract(subject, position), forwardOf(this.pose)), 0.3 * photo.distance);
  }

  /** Sees exactly what a photo saw. */
  standAt(view: View): void {
    this.ride = undefined;
    this.lens = view.lens;
    this.place(view);
  }

  private glideTo(destination: Pose): void {
    const from = this.pose;
    const poseAt = (share: number): Pose =>
      between(from, besidePhoto(destination), share * share * (3 - 2 * share));
    this.lens = undefined;
    this.ride = { seconds: GLIDE_SECONDS, elapsed: 0, poseAt };
  }

  goHome(): void {
    this.glideTo(this.home);
  }

  /** Goes on to a later or an earlier photo. Among very many, it passes some over. */
  step(direction: 1 | -1): void {
    const { photos } = this.zone;
    const stride = Math.ceil(photos.length / 24);
    const nearest = this.nearestPhoto();
    const next = nearest && photos.at((photos.indexOf(nearest) + direction * stride) % photos.length);
    if (next) this.glideTo(next);
  }

  play(path: Path): void {
    const poseAt = (share: number): Pose => {
      const position = share * (path.samples.length - 1);
      const from = path.samples[Math.floor(position)];
      const to = path.samples[Math.ceil(position)];
      if (!from || !to) return this.pose;
      ride.field = from.field + (to.field - from.field) * (position % 1);
      return between(from, to, position % 1);
    };
    const ride: Ride = { seconds: path.seconds, elapsed: 0, poseAt, path };
    this.lens = undefined;
    this.ride = ride;
  }

  stop(): void {
    this.ride = undefined;
  }

  /** Lets a ride go on, and says whether there is one. */
  advance(seconds: number): boolean {
    const { ride } = this;
    if (!ride) return false;
    ride.elapsed += seconds;
    if (ride.path?.is_loop) ride.elapsed %= ride.seconds;
    this.place(ride.poseAt(clamp(ride.elapsed / ride.seconds, 0, 1)));
    if (ride.elapsed >= ride.seconds) this.stop();
    return true;
  }

  /** The present pose, turned to the right and upward by so many radians, but never over the top. */
  private turned([right, upward]: Vec2): Pose {
    const panned = compose(axisAngle(UP, -right), this.pose.rotation);
    const tilted = { position: this.pose.position, rotation: compose(panned, axisAngle(X, upward)) };
    const steepest = Math.max(STEEP, Math.abs(forwardOf(this.pose)[1]));
    return Math.abs(forwardOf(tilted)[1]) > steepest ? { ...tilted, rotation: panned } : tilted;
  }

  private allowed(wanted: Pose): Pose {
    this.stop();
    return levelled(this.zone.allowedLook(this.pose, wanted));
  }

  /** Turns where it stands. */
  look(angles: Vec2): void {
    this.place(this.allowed(this.turned(angles)));
  }

  /** Turns about the point in focus, and keeps facing it. */
  orbit(angles: Vec2): void {
    const pivot = add(this.pose.position, scale(forwardOf(this.pose), this.focus));
    const turned = this.turned(angles);
    const wanted = subtract(pivot, scale(forwardOf(turned), this.focus));
    const position = this.zone.allowedPosition(this.pose.position, wanted);
    const sight = subtract(pivot, position);
    const isSteep = Math.abs(forwardOf(turned)[1]) > STEEP;
    this.pose = this.allowed({
      position,
      rotation: isSteep ? turned.rotation : lookingAlong(normalize(sight)),
    });
    this.focus = Math.hypot(...sight);
  }

  /** Moves along the camera's own axes, by shares of the distance in focus. */
  move(shares: Vec3): void {
    const wanted = add(this.pose.position, rotate(this.pose.rotation, scale(shares, this.focus)));
    this.place(
      this.allowed({ ...this.pose, position: this.zone.allowedPosition(this.pose.position, wanted) }),
    );
  }
}
