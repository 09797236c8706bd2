// WebXR. The visitor stands where they were on the screen, and a thumbstick carries them on.

import { type Camera, pinholeLens } from "./camera";
import type { Gpu } from "./gpu";
import { reduced, type Renderer } from "./renderer";
import { DynamicResolution } from "./resolution";
import type { Pose, Quat, Vec2, Vec3, Vec4 } from "./vectors";
import { add, axisAngle, compose, forwardOf, rotate, scale, subtract, UP, X } from "./vectors";
import type { Visitor } from "./visitor";

/** In metres. The scene is scaled so that its own eye distance is this. */
const EYE_DISTANCE = 0.063;
/** In the subject's distance, for a second of a full stick. */
const SPEED = 0.25;
const SNAP_TURN = Math.PI / 8;
/** A stick's axes, in the `xr-standard` mapping. */
const STICK = { x: 2, y: 3 };

export async function hasHeadset(): Promise<boolean> {
  return (await navigator.xr?.isSessionSupported("immersive-vr").catch(() => false)) ?? false;
}

function headingOf(pose: Pose): number {
  const [x, , z] = forwardOf(pose);
  return Math.atan2(-x, -z);
}

/** WebXR's cameras look down -z, with y up. */
function poseOf({ position, orientation }: XRRigidTransform): Pose {
  const rotation: Quat = [orientation.x, orientation.y, orientation.z, orientation.w];
  return {
    position: [position.x, position.y, position.z],
    rotation: compose(rotation, axisAngle(X, Math.PI)),
  };
}

function pinholeIn(projection: Float32Array): Vec4 {
  const at = (index: number): number => projection[index] ?? 0;
  return [at(0) / 2, at(5) / 2, (1 - at(8)) / 2, (1 + at(9)) / 2];
}

/** Where the room is in the scene. */
class Room {
  private origin: Vec3 = [0, 0, 0];
  private heading: number;
  private readonly unitsPerMetre: number;
  private isTurning = false;

  /** The head is put where the visitor is, and facing their way. */
  constructor(
    private readonly visitor: Visitor,
    head: Pose,
  ) {
    this.unitsPerMetre = visitor.scene.eye_distance / EYE_DISTANCE;
    this.heading = headingOf(visitor.pose) - headingOf(head);
    this.moveHead(head, visitor.pose.position);
  }

  inScene({ position, rotation }: Pose): Pose {
    const turn = axisAngle(UP, this.heading);
    const offset = rotate(turn, scale(position, this.unitsPerMetre));
    return { position: add(this.origin, offset), rotation: compose(turn, rotation) };
  }

  private moveHead(head: Pose, destination: Vec3): void {
    this.origin = add(this.origin, subtract(destination, this.inScene(head).position));
  }

  /** The left stick flies the way that the head faces. The right one turns in steps, and rises or sinks. */
  steer(head: Pose, sources: XRInputSourceArray, seconds: number): void {
    const stickOf = (hand: XRHandedness): Vec2 => {
      const axes = [...sources].find((source) => source.handedness === hand)?.gamepad?.axes;
      const live = (value = 0): number => (Math.abs(value) > 0.15 ? value : 0);
      return [live(axes?.[STICK.x]), live(axes?.[STICK.y])];
    };
    const [across, back] = stickOf("left");
    const [turn, sink] = stickOf("right");
    const { position, rotation } = this.inScene(head);
    const travel = add(rotate(rotation, [across, 0, -back]), scale(UP, Math.abs(sink) > 0.6 ? -sink : 0));
    const wantsTurn = Math.abs(turn) > 0.6;
    if (wantsTurn && !this.isTurning) this.heading -= Math.sign(turn) * SNAP_TURN;
    this.isTurning = wantsTurn;
    this.moveHead(
      head,
      this.visitor.zone.allowedPosition(position, add(position, scale(travel, SPEED * seconds))),
    );
  }
}

/** Draws in a headset until the visitor leaves it. */
export async function visitInHeadset(gpu: Gpu, renderer: Renderer, visitor: Visitor): Promise<void> {
  const session = await navigator.xr?.requestSession("immersive-vr");
  if (!session) return;
  const ended = new Promise((resolve) => session.addEventListener("end", resolve));
  await gpu.gl.makeXRCompatible();
  const layer = new XRWebGLLayer(session, gpu.gl, { antialias: false, depth: false });
  await session.updateRenderState({ baseLayer: layer });
  const space = await session.requestReferenceSpace("local");
  const resolution = new DynamicResolution(1.6 / (session.frameRate ?? 72));
  let room: Room | undefined;
  let lastTime: number | undefined;

  const draw = (time: number, frame: XRFrame): void => {
    session.requestAnimationFrame(draw);
    const seconds = (time - (lastTime ?? time)) / 1000;
    lastTime = time;
    const viewer = frame.getViewerPose(space);
    if (!viewer) return;
    resolution.note(seconds);
    const head = poseOf(viewer.transform);
    room ??= new Room(visitor, head);
    room.steer(head, session.inputSources, Math.min(seconds, 0.1));
    for (const view of viewer.views) {
      const port = layer.getViewport(view);
      if (!port?.width) continue;
      const lens = pinholeLens([port.width, port.height], pinholeIn(view.projectionMatrix));
      const eye: Camera = { ...room.inScene(poseOf(view.transform)), lens };
      const picture = renderer.drawEye(room.inScene(head), reduced(eye, resolution.share));
      renderer.present(
        { framebuffer: layer.framebuffer, viewport: [port.x, port.y, port.width, port.height] },
        picture,
      );
    }
  };
  session.requestAnimationFrame(draw);
  await ended;
}
