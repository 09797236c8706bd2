// The mouse, fingers and keys, as moves of the visitor.

import { add, scale, type Vec2, type Vec3, ZERO } from "./vectors";
import type { Visitor } from "./visitor";

/** The radians of an orbit for a drag across the shorter side of the window. */
const ORBIT_PER_SIDE = 1.2;
/** In shares of the distance in focus, and in radians, for a second of a key. */
const FLYING_SPEED = 0.35;
const TURNING_SPEED = 0.6;

/** By their places on the keyboard, along the camera's own axes. */
const FLYING_KEYS: Record<string, Vec3> = {
  KeyW: [0, 0, 1],
  KeyS: [0, 0, -1],
  KeyA: [-1, 0, 0],
  KeyD: [1, 0, 0],
  KeyQ: [0, 1, 0],
  KeyE: [0, -1, 0],
};
const TURNING_KEYS: Record<string, Vec3> = {
  ArrowLeft: [-1, 0, 0],
  ArrowRight: [1, 0, 0],
  ArrowUp: [0, 1, 0],
  ArrowDown: [0, -1, 0],
};

export class Input {
  /** Whether a drag looks around, where it would otherwise orbit. */
  isFlying = false;
  private readonly pointers = new Map<number, Vec2>();
  private readonly keys = new Set<string>();

  /** `visitor` gives the one that is moved, and `onMove` hears of each move. */
  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly visitor: () => Visitor,
    private readonly onMove: () => void,
  ) {
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.pointers.set(event.pointerId, [event.clientX, event.clientY]);
    });
    canvas.addEventListener("pointermove", (event) => this.drag(event));
    canvas.addEventListener("lostpointercapture", (event) => this.pointers.delete(event.pointerId));
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    canvas.addEventListener("wheel", (event) => this.scroll(event), { passive: false });
    addEventListener("keydown", (event) => this.press(event));
    addEventListener("keyup", (event) => this.keys.delete(event.code));
    addEventListener("blur", () => this.keys.clear());
  }

  private drag(event: PointerEvent): void {
    const before = this.pointers.get(event.pointerId);
    if (!before) return;
    const now: Vec2 = [event.clientX, event.clientY];
    this.pointers.set(event.pointerId, now);
    const across = now[0] - before[0];
    const down = now[1] - before[1];
    if (across === 0 && down === 0) return;

    const visitor = this.visitor();
    const size: Vec2 = [this.canvas.clientWidth, this.canvas.clientHeight];
    const focal = visitor.camera(size).lens.pinhole[1] * size[1];
    const other = [...this.pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (other) {
      // One finger's step moves the middle of the two half as far.
      const gapTo = ([x, y]: Vec2): number => Math.max(Math.hypot(x - other[0], y - other[1]), 1);
      visitor.move([-across / 2 / focal, -down / 2 / focal, 1 - gapTo(before) / gapTo(now)]);
    } else if (event.buttons > 1 || event.shiftKey) {
      visitor.move([-across / focal, -down / focal, 0]);
    } else if (this.isFlying) {
      visitor.look([-across / focal, down / focal]);
    } else {
      const rate = ORBIT_PER_SIDE / Math.min(...size);
      visitor.orbit([across * rate, -down * rate]);
    }
    this.onMove();
  }

  private scroll(event: WheelEvent): void {
    event.preventDefault();
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY : 30 * event.deltaY;
    // A pinch on a touchpad comes as small steps with Ctrl.
    this.visitor().move([0, 0, Math.tanh(-pixels * (event.ctrlKey ? 0.05 : 0.003)) / 5]);
    this.onMove();
  }

  private press(event: KeyboardEvent): void {
    const isOurs = event.code in FLYING_KEYS || event.code in TURNING_KEYS;
    if (
      !isOurs ||
      event.ctrlKey ||
      event.metaKey ||
      event.altKey ||
      event.target instanceof HTMLSelectElement
    )
      return;
    event.preventDefault();
    this.keys.add(event.code);
    this.onMove();
  }

  /** Lets the keys that are held act, and says whether any is. */
  advance(seconds: number): boolean {
    if (this.keys.size === 0) return false;
    const sumOf = (table: Record<string, Vec3>): Vec3 =>
      [...this.keys].map((key) => table[key] ?? ZERO).reduce(add);
    const visitor = this.visitor();
    const [right, upward] = scale(sumOf(TURNING_KEYS), TURNING_SPEED * seconds);
    if (this.isFlying) visitor.look([right, upward]);
    else visitor.orbit([-right, -upward]);
    const travel = scale(sumOf(FLYING_KEYS), FLYING_SPEED * seconds);
    if (travel.some((share) => share !== 0)) visitor.move(travel);
    return true;
  }
}
