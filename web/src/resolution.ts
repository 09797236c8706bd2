// Drawing smaller while things move, if the GPU would otherwise fall behind.

/** Each step has half the pixels of the one before. */
const MOST_STEPS = 5;
/** The frames in a row that must be quick before a larger picture is tried. */
const PATIENCE = 40;

export class DynamicResolution {
  private steps = 1;
  private quickFrames = 0;

  /** A frame that takes longer than `slowSeconds` is too slow. */
  constructor(private readonly slowSeconds: number) {}

  /** As a share of the picture's side. */
  get share(): number {
    return Math.SQRT1_2 ** this.steps;
  }

  /** Takes note of the time from one frame to the next. */
  note(seconds: number): void {
    this.quickFrames = seconds < 0.7 * this.slowSeconds ? this.quickFrames + 1 : 0;
    if (seconds > this.slowSeconds) {
      this.steps = Math.min(this.steps + 1, MOST_STEPS);
    } else if (this.quickFrames > PATIENCE) {
      this.steps = Math.max(this.steps - 1, 0);
      this.quickFrames = 0;
    }
  }
}
