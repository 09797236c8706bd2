// One trial: fixation, stimuli, answer and mask. Every duration is measured between the display's own frames.

import { type Answer, server, type Timing, type Trial } from "./api";
import { element, nextFrame, show } from "./dom";
import { decode, Slot } from "./stimulus";

/** Of stimuli that are shown in turn: how long a still lasts, and the blank after each. */
const STILL_SECONDS = 1;
const BLANK_SECONDS = 0.3;
/** Of a usual display. */
const FRAME_MS = 1000 / 60;

/** Waits for at least so long, and returns how long it was. */
async function hold(milliseconds: number): Promise<number> {
  const start = await nextFrame();
  let now = start;
  // Half a frame's slack keeps a wait from running a whole frame over.
  while (now - start < milliseconds - FRAME_MS / 2) now = await nextFrame();
  return now - start;
}

function inTurn(clips: ImageData[][], rate: number): (ImageData | null)[] {
  if (clips.length === 1) return clips.flat();
  const repeated = <T>(frame: T, seconds: number): T[] => Array<T>(Math.ceil(seconds * rate)).fill(frame);
  return clips.flatMap((clip) => [
    ...(clip.length === 1 ? repeated(clip[0] ?? null, STILL_SECONDS) : clip),
    ...repeated(null, BLANK_SECONDS),
  ]);
}

class Presentation {
  private readonly slots: Slot[];
  /** The options, and then the answers. */
  private readonly buttons: HTMLButtonElement[];
  private readonly replay = element("button", "", "Play again");
  private readonly cross = element("div", "cross", "+");
  private readonly timing: Timing = {
    response_ms: 0,
    fixation_ms: 0,
    shown_ms: 0,
    mask_ms: 0,
    plays: 0,
    dropped_frames: 0,
    focus_lost: 0,
    is_cut_off: false,
  };
  private readonly length: number;
  private readonly listeners = new AbortController();

  constructor(
    private readonly trial: Trial,
    clips: ImageData[][],
  ) {
    const shown =
      trial.shown > 0 ? [new Slot(inTurn(clips.slice(0, trial.shown), trial.frames_per_second))] : [];
    const options = clips.slice(trial.shown).map((clip) => new Slot(clip));
    this.slots = [...shown, ...options];
    this.length = Math.max(...this.slots.map((slot) => slot.frames.length));
    const choices = options.map((slot) => element("button", "", slot.canvas));
    choices.forEach((button, index) => (button.ariaLabel = `Picture ${index + 1}`));
    const answers = trial.answers.map((answer) => element("button", "", answer));
    this.buttons = [...choices, ...answers];

    const grid = element("div", "options", ...choices);
    const columns = choices.length <= 3 ? choices.length : Math.ceil(Math.sqrt(choices.length));
    grid.style.gridTemplateColumns = `repeat(${columns}, auto)`;
    const canReplay = this.length > 1 && trial.plays > 1;
    const left = trial.remaining === null ? `Trial ${trial.number + 1}` : `${trial.remaining} to go`;
    show(
      "watching",
      element("p", "question", trial.question),
      element("div", "stimuli", ...shown.map((slot) => slot.canvas), grid, this.cross),
      element("div", "answers", ...answers, ...(canReplay ? [this.replay] : [])),
      element("p", "status", trial.is_practice ? "Practice" : left),
    );
    this.allowAnswers(false);
    this.layOut();
    this.listen("resize", () => this.layOut());
    this.listen("blur", () => this.timing.focus_lost++);
  }

  private listen<Name extends keyof WindowEventMap>(
    name: Name,
    act: (event: WindowEventMap[Name]) => void,
  ): void {
    addEventListener(name, act, { signal: this.listeners.signal });
  }

  private layOut(): void {
    this.slots.forEach((slot) => slot.resize());
    this.slots.forEach((slot) => slot.align());
    this.timing.is_cut_off = this.slots.some((slot) => slot.isCutOff());
  }

  private allowAnswers(isAllowed: boolean): void {
    this.buttons.forEach((button) => (button.disabled = !isAllowed));
    this.replay.disabled = !isAllowed || this.timing.plays >= this.trial.plays;
    document.body.dataset.state = isAllowed ? "asking" : "watching";
  }

  /** Shows a still, or plays the clips once and blanks them. Returns the time of the first frame. */
  private async play(): Promise<number> {
    this.allowAnswers(false);
    const start = await nextFrame();
    this.cross.hidden = true;
    this.slots.forEach((slot) => slot.showFrame(0));
    for (let last = 0; this.length > 1 && last < this.length;) {
      const elapsed = (await nextFrame()) - start;
      const index = Math.min(Math.floor((elapsed * this.trial.frames_per_second) / 1000), this.length);
      this.timing.dropped_frames += Math.max(index - last - 1, 0);
      last = index;
      if (index === this.length) this.timing.shown_ms += elapsed;
      // A reference that is a still stays. Clips end blank, or their last frames could be compared at leisure.
      for (const slot of this.slots) {
        if (index < this.length || slot.frames.length === 1) slot.showFrame(index);
        else slot.draw(null);
      }
    }
    this.timing.plays++;
    this.allowAnswers(true);
    return start;
  }

  /** By a click, by a digit or, between two, by an arrow. */
  private choice(): Promise<{ index: number; time: number }> {
    return new Promise((resolve) => {
      this.buttons.forEach(
        (button, index) => (button.onclick = (event) => resolve({ index, time: event.timeStamp })),
      );
      this.replay.onclick = () => void this.play();
      this.listen("keydown", (event) => {
        const arrow = this.buttons.length === 2 ? ["ArrowLeft", "ArrowRight"].indexOf(event.key) : -1;
        const index = arrow >= 0 ? arrow : "123456789".indexOf(event.key);
        if (!event.repeat && this.buttons[index]?.disabled === false)
          resolve({ index, time: event.timeStamp });
      });
    });
  }

  async run(): Promise<Answer> {
    const masks = this.slots.map((slot) => (this.trial.mask_ms > 0 ? slot.noise() : null));
    this.timing.focus_lost += Number(!document.hasFocus());
    // The stimuli come with the frame after this wait.
    this.timing.fixation_ms = await hold(this.trial.fixation_ms - FRAME_MS);
    const fixated = performance.now();
    const onset = await this.play();
    this.timing.fixation_ms += Math.max(onset - fixated, 0);
    const { index, time } = await this.choice();
    this.timing.response_ms = time - onset;
    this.allowAnswers(false);
    if (this.length === 1) this.timing.shown_ms = (await nextFrame()) - onset;
    this.slots.forEach((slot, place) => slot.draw(masks[place] ?? null));
    if (this.trial.mask_ms > 0) this.timing.mask_ms = await hold(this.trial.mask_ms);
    this.slots.forEach((slot) => slot.draw(null));
    this.listeners.abort();
    return { trial: this.trial.number, choice: index, timing: this.timing };
  }
}

/** Nothing is shown until every frame has been fetched and decoded. */
export async function present(trial: Trial): Promise<Answer> {
  const places = Array.from({ length: trial.shown + trial.options }, (_, place) => place);
  const clips = await Promise.all(
    places.map(async (place) => decode(await server.pixels(trial.number, place))),
  );
  return new Presentation(trial, clips).run();
}
