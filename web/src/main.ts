// The viewer of a page that `vergence publish` has written. It starts the others, and follows the page's address.

import { Controls, element, hideHint, showFailure, showHint } from "./controls";
import { Failure } from "./failure";
import { openFiles } from "./files";
import type { Manifest, View } from "./manifest";
import { Viewer } from "./viewer";

const { dataset } = document.body;

/** As on the command line, a name may lack its extension. */
function viewNamed(views: View[], name: string): View | undefined {
  return (
    views.find((view) => view.name === name) ??
    views.find((view) => view.name.replace(/\.[^.]*$/, "") === name)
  );
}

/** Does what the address asks after its `#`: `scene=N`, `view=NAME`, `path=NAME` and `bare`, joined by `&`. */
function followAddress(manifest: Manifest, viewer: Viewer, controls: Controls): void {
  // A plus sign in a photo's name is not a space.
  const asked = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));
  const viewName = asked.get("view");
  const pathName = asked.get("path");
  const withView = manifest.scenes.find(
    (scene) => viewName !== null && viewNamed(scene.lumigraphs[0].views, viewName),
  );
  const scene = manifest.scenes[Number(asked.get("scene")) - 1] ?? withView ?? manifest.scenes[0];
  delete dataset.ready;
  document.body.classList.toggle("bare", asked.has("bare"));
  viewer.enter(scene);
  controls.showScene(scene, manifest.scenes.indexOf(scene));

  const view = viewName === null ? undefined : viewNamed(scene.lumigraphs[0].views, viewName);
  const path = scene.paths.find(({ name }) => name === pathName);
  if (view) viewer.visitor.standAt(view);
  if (path) viewer.visitor.play(path);
  const missing = (view ? null : viewName) ?? (path ? null : pathName);
  if (missing !== null) showHint(`This page has nothing called “${missing}”, so it opens at its start`);
}

async function start(): Promise<void> {
  const files = await openFiles();
  const canvas = element<HTMLCanvasElement>("picture");
  canvas.addEventListener("webglcontextlost", () => {
    showFailure(new Failure("The browser has taken the graphics card from this page. Please reload it."));
  });
  const viewer = new Viewer(canvas, files, {
    onProgress(share) {
      element("progress").style.width = `${100 * share}%`;
      element("progress").classList.toggle("gone", share === 1);
    },
    onInput: hideHint,
    onPicture(isComplete) {
      dataset.picture = "";
      if (isComplete && dataset.failed === undefined) dataset.ready = "";
      else delete dataset.ready;
      controls.refresh();
    },
    onFailure: showFailure,
  });
  const controls = new Controls(viewer, files.manifest);
  addEventListener("hashchange", () => followAddress(files.manifest, viewer, controls));
  followAddress(files.manifest, viewer, controls);
}

dataset.started = "";
element("reload").addEventListener("click", () => location.reload());
// The data comes after this script, so that a page which is cut off can still say so.
addEventListener("DOMContentLoaded", () => void start().catch(showFailure));
