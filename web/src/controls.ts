// The title, the buttons and the messages of `controls.html`. Names only ever become text.

import { CUT_OFF, Failure } from "./failure";
import { hasHeadset } from "./headset";
import type { Manifest, Scene } from "./manifest";
import type { Stereo } from "./renderer";
import type { Viewer } from "./viewer";

export function element<T extends HTMLElement>(id: string): T {
  const found = document.getElementById(id);
  if (!found) throw new Failure(CUT_OFF);
  return found as T;
}

/** The first failure stays, since later ones follow from it. */
export function showFailure(error: unknown): void {
  if (!(error instanceof Failure)) console.error(error);
  if (document.body.dataset.failed !== undefined) return;
  document.body.dataset.failed = "";
  delete document.body.dataset.ready;
  element("message-text").textContent = error instanceof Failure ? error.message : CUT_OFF;
}

export function showHint(text: string): void {
  element("hint").textContent = text;
  element("hint").classList.remove("gone");
}

export function hideHint(): void {
  element("hint").classList.add("gone");
}

function hintFor(isFlying: boolean): string {
  const drag = isFlying ? "Drag to look around" : "Drag to orbit";
  const isTouched = matchMedia("(pointer: coarse)").matches;
  return isTouched ? `${drag} · Pinch to move in` : `${drag} · Scroll to move in · W A S D to fly`;
}

export class Controls {
  private readonly paths = element<HTMLSelectElement>("paths");
  private readonly scenes = element<HTMLSelectElement>("scenes");

  constructor(
    private readonly viewer: Viewer,
    manifest: Manifest,
  ) {
    element("title").textContent = manifest.title;
    this.scenes.replaceChildren(...manifest.scenes.map((scene) => new Option(scene.title)));
    this.scenes.hidden = manifest.scenes.length < 2;
    this.on("scenes", "change", () => (location.hash = `scene=${this.scenes.selectedIndex + 1}`));
    this.on("home", "click", () => viewer.visitor.goHome());
    this.on("previous", "click", () => viewer.visitor.step(-1));
    this.on("next", "click", () => viewer.visitor.step(1));
    this.on("play", "click", () => (viewer.visitor.path ? viewer.visitor.stop() : this.play()));
    this.on("paths", "change", () => this.play());
    this.on("stereo", "change", () => (viewer.stereo = element<HTMLSelectElement>("stereo").value as Stereo));
    this.on("fly", "click", () => {
      viewer.input.isFlying = !viewer.input.isFlying;
      showHint(hintFor(viewer.input.isFlying));
    });
    this.on("full-screen", "click", () => {
      void (document.fullscreenElement
        ? document.exitFullscreen()
        : document.documentElement.requestFullscreen());
    });
    this.on("headset", "click", () => {
      viewer.enterHeadset().catch(() => showHint("The headset could not be started"));
    });
    element("full-screen").hidden = !document.fullscreenEnabled;
    void hasHeadset().then((isThere) => (element("headset").hidden = !isThere));
    showHint(hintFor(false));
  }

  private on(id: string, event: "click" | "change", act: () => void): void {
    element(id).addEventListener(event, () => {
      hideHint();
      act();
      // A list that kept the focus would take the keys that fly.
      if (event === "change") element(id).blur();
      this.viewer.redraw();
      this.refresh();
    });
  }

  private play(): void {
    const { visitor } = this.viewer;
    const path = visitor.scene.paths[this.paths.selectedIndex];
    if (path) visitor.play(path);
  }

  showScene(scene: Scene, index: number): void {
    this.scenes.selectedIndex = index;
    this.paths.replaceChildren(...scene.paths.map((path) => new Option(path.name)));
    this.paths.hidden = scene.paths.length < 2;
    element("play").hidden = scene.paths.length === 0;
  }

  /** Lights the buttons that are on. */
  refresh(): void {
    element("play").setAttribute("aria-pressed", String(this.viewer.visitor.path !== undefined));
    element("fly").setAttribute("aria-pressed", String(this.viewer.input.isFlying));
    element("stereo-button").classList.toggle("on", this.viewer.stereo !== "mono");
  }
}
