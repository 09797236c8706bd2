// A picture or a clip, decoded in full and drawn with one of its pixels on one of the device's.

const HEADER_BYTES = 12;

/** `src/study/stimulus.rs` gives the layout. */
export function decode(bytes: ArrayBuffer): ImageData[] {
  const header = new DataView(bytes);
  const width = header.getUint32(0, true);
  const height = header.getUint32(4, true);
  const pixels = width * height;
  return Array.from({ length: header.getUint32(8, true) }, (_, index) => {
    const rgb = new Uint8Array(bytes, HEADER_BYTES + 3 * pixels * index, 3 * pixels);
    const frame = new ImageData(width, height);
    for (let byte = 0; byte < 4 * pixels; byte++) {
      frame.data[byte] = byte % 4 === 3 ? 255 : (rgb[byte - (byte >> 2)] ?? 0);
    }
    return frame;
  });
}

/** A place for stimuli, which shows its frames one after another. A frame that is null is blank. */
export class Slot {
  readonly canvas = document.createElement("canvas");
  private drawn: ImageData | null = null;

  constructor(readonly frames: (ImageData | null)[]) {
    this.canvas.width = frames.reduce((widest, frame) => Math.max(widest, frame?.width ?? 0), 0);
    this.canvas.height = frames.reduce((tallest, frame) => Math.max(tallest, frame?.height ?? 0), 0);
  }

  /** To be called whenever the zoom changes. */
  resize(): void {
    this.canvas.style.width = `${this.canvas.width / devicePixelRatio}px`;
    this.canvas.style.height = `${this.canvas.height / devicePixelRatio}px`;
  }

  /** Moves its corner onto an even device pixel, which keeps it unblurred and interlaced eyes in their order. */
  align(): void {
    Object.assign(this.canvas.style, { left: "0", top: "0" });
    const { left, top } = this.canvas.getBoundingClientRect();
    const shift = (place: number): string =>
      `${(2 * Math.round((place * devicePixelRatio) / 2)) / devicePixelRatio - place}px`;
    Object.assign(this.canvas.style, { left: shift(left), top: shift(top) });
  }

  isCutOff(): boolean {
    const { left, top, right, bottom } = this.canvas.getBoundingClientRect();
    return left < -1 || top < -1 || right > innerWidth + 1 || bottom > innerHeight + 1;
  }

  /** Past its end it holds its last frame. */
  showFrame(index: number): void {
    this.draw(this.frames[Math.min(index, this.frames.length - 1)] ?? null);
  }

  draw(frame: ImageData | null): void {
    if (frame === this.drawn) return;
    const context = this.canvas.getContext("2d");
    context?.clearRect(0, 0, this.canvas.width, this.canvas.height);
    if (frame) context?.putImageData(frame, 0, 0);
    this.drawn = frame;
  }

  /** Gaussian noise, which ends the picture's afterimage. */
  noise(): ImageData {
    const frame = new ImageData(this.canvas.width, this.canvas.height);
    for (let byte = 0; byte < frame.data.length; byte += 4) {
      const level =
        128 + 48 * Math.sqrt(-2 * Math.log(1 - Math.random())) * Math.cos(2 * Math.PI * Math.random());
      frame.data.fill(level, byte, byte + 3).fill(255, byte + 3, byte + 4);
    }
    return frame;
  }
}
