// Visits a published page as a person would: `visit.ts SCENARIO PAGE [ARGUMENT...]`.
//
// It leaves screenshots in the current folder, and prints what it saw as JSON. `tests/suite/publishing.rs` judges both.

import { readFileSync, writeFileSync } from "node:fs";
import type { Page } from "playwright-core";
import { messageOf, PHONE, Session, shoot } from "./browser";

type Scenario = (session: Session, page: string, rest: string[]) => Promise<object>;

const DESKTOP = { viewport: { width: 640, height: 400 } };

/** `WxH ADDRESS...`: the page at each of those, which follow a `#`, as `shot-0.png` and so on. */
const shots: Scenario = async (session, page, [size = "", ...hashes]) => {
  const [width = 0, height = 0] = size.split("x").map(Number);
  const address = await session.addressOf(page);
  const tab = await session.open(`${address}#${hashes[0]}`, { viewport: { width, height } });
  for (const [index, hash] of hashes.entries()) {
    await tab.goto(`${address}#${hash}`);
    await shoot(tab, `shot-${index}`);
  }
  return { title: await tab.title(), scenes: await tab.locator("#scenes option").allTextContents() };
};

async function drag(tab: Page, across: number): Promise<void> {
  await tab.mouse.move(320, 150);
  await tab.mouse.down();
  await tab.mouse.move(320 + across, 150, { steps: 3 });
  await tab.mouse.up();
}

/** Each control in turn, with a screenshot after it. */
const desk: Scenario = async (session, page) => {
  const tab = await session.open(await session.addressOf(page), DESKTOP);
  await shoot(tab, "start");
  await drag(tab, 25);
  await shoot(tab, "dragged");
  for (const name of ["far", "farther"]) {
    for (let notch = 0; notch < 6; notch++) await tab.mouse.wheel(0, 400);
    await shoot(tab, name);
  }
  await tab.keyboard.press("KeyW", { delay: 700 });
  await shoot(tab, "flown");
  await tab.click("#home");
  await shoot(tab, "home");
  for (const stereo of ["anaglyph", "side-by-side", "mono"]) {
    await tab.selectOption("#stereo", stereo);
    await shoot(tab, stereo);
  }
  await tab.click("#play");
  await shoot(tab, "played");
  return {
    heading: await tab.innerText("h1"),
    paths: await tab.locator("#paths option").allTextContents(),
    offersHeadset: await tab.isVisible("#headset"),
  };
};

/** A drag and a pinch, with fingers. */
const phone: Scenario = async (session, page) => {
  const tab = await session.open(await session.addressOf(page), PHONE);
  await shoot(tab, "phone");
  const device = await tab.context().newCDPSession(tab);
  const gesture = async (from: number[], to: number[]): Promise<void> => {
    const points = (places: number[]): { x: number; y: number; id: number }[] =>
      places.map((x, id) => ({ x, y: 300, id }));
    await device.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: points(from) });
    await device.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: points(to) });
    await device.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  };
  await gesture([200], [230]);
  await shoot(tab, "swiped");
  await gesture([150, 250], [135, 265]);
  await shoot(tab, "pinched");
  return { toolbar: await tab.locator("nav").boundingBox() };
};

/** Both eyes of an emulated headset, before and after the head has moved to its right. */
const headset: Scenario = async (session, page) => {
  const emulator = readFileSync(new URL("../node_modules/iwer/build/iwer.min.js", import.meta.url), "utf8");
  const prelude = `${emulator};
    window.device = new IWER.XRDevice(IWER.metaQuest3, { stereoEnabled: true, fovy: 0.7 });
    device.installRuntime({ forceInstall: true });`;
  const tab = await session.open(await session.addressOf(page), DESKTOP, prelude);
  await shoot(tab, "flat");
  await tab.click("#headset");
  await tab.waitForFunction("device.activeSession?.renderState.baseLayer");
  const nextFrame = "new Promise((done) => device.activeSession.requestAnimationFrame(() => done()))";
  for (const name of ["headset", "leaning"]) {
    for (let frame = 0; frame < 3; frame++) await tab.evaluate(nextFrame);
    await tab.screenshot({ path: `${name}.png` });
    await tab.evaluate("device.position.x += 0.1");
  }
  await tab.evaluate("device.activeSession.end()");
  await shoot(tab, "flat-again");
  return {};
};

/** What one file says with no WebGL 2, with its context lost, and when it is cut off at several places. */
const faults: Scenario = async (session, page) => {
  const address = await session.addressOf(page);
  const without = await session.open(address, DESKTOP, "HTMLCanvasElement.prototype.getContext = () => null");
  const noWebGl = await messageOf(without);
  const tab = await session.open(address, DESKTOP);
  await shoot(tab, "whole");
  await tab.evaluate("picture.getContext('webgl2').getExtension('WEBGL_lose_context').loseContext()");
  const lost = await messageOf(tab);
  await tab.screenshot({ path: "lost.png" });
  const whole = readFileSync(page);
  const cut: string[] = [];
  for (const length of [
    whole.indexOf("<script>") + 500,
    whole.indexOf('id="manifest"') + 100,
    whole.length - 500,
  ]) {
    writeFileSync("cut.html", whole.subarray(0, length));
    cut.push(await messageOf(await session.open(await session.addressOf("cut.html"), DESKTOP)));
  }
  return { noWebGl, lost, cut };
};

/** `BYTES`: a folder's first picture, from a server that stalls once it has sent so many. */
const first: Scenario = async (session, page, [bytes]) => {
  session.mostBytes = Number(bytes);
  const tab = await session.open(await session.addressOf(page), DESKTOP);
  await tab.waitForSelector("body[data-picture]", { state: "attached" });
  await tab.screenshot({ path: "first.png" });
  return { isReady: (await tab.getAttribute("body", "data-ready")) !== null, bytes: session.bytesServed };
};

const scenarios: Record<string, Scenario> = { shots, desk, phone, headset, faults, first };
const [name = "", page = "", ...rest] = process.argv.slice(2);
const scenario = scenarios[name];
if (!scenario) throw new Error(`the scenarios are ${Object.keys(scenarios).join(", ")}`);
const session = await Session.start();
try {
  console.log(JSON.stringify({ ...(await scenario(session, page, rest)), complaints: session.complaints }));
} finally {
  await session.close();
}
