// Takes part in a study as a person would: `participate.ts ADDRESS`.
//
// It leaves screenshots in the current folder, and prints what it saw as JSON. `tests/suite/studies.rs` judges both.

import type { Page } from "playwright-core";
import { Session } from "./browser";

/** As on a Windows laptop, where a CSS pixel is not a whole number of the device's. */
const SCALE = 1.25;

async function stateOf(tab: Page): Promise<string | null> {
  const settled = ["consent", "instructions", "asking", "finished", "failed"].map(
    (state) => `[data-state=${state}]`,
  );
  await tab.waitForSelector(`body:is(${settled.join(", ")})`);
  return tab.getAttribute("body", "data-state");
}

/** Waits until the page has been replaced by the next. */
async function leave(tab: Page, act: () => Promise<void>): Promise<void> {
  const old = await tab.$("main > *");
  await act();
  await old?.waitForElementState("hidden");
}

async function participate(session: Session, address: string): Promise<object> {
  const tab = await session.open(address, { viewport: null });
  const received: Promise<string>[] = [];
  tab.on("response", (reply) => {
    const body = reply.url().includes("stimulus") ? Promise.resolve("") : reply.text().catch(() => "");
    received.push(body.then((text) => reply.url() + JSON.stringify(reply.headers()) + text));
  });
  const texts: string[] = [];
  const trials: object[] = [];
  let isSameAfterReload = false;
  for (let state = await stateOf(tab); state !== "finished"; state = await stateOf(tab)) {
    if (state === "failed") throw new Error(await tab.innerText("main"));
    if (state !== "asking") {
      texts.push(await tab.innerText("article"));
      await tab.screenshot({ path: `${state}.png` });
      await leave(tab, () => tab.click("article button"));
      continue;
    }
    if (trials.length === 1) {
      const before = await tab.innerText("main");
      await Promise.all(received);
      await tab.reload();
      if ((await stateOf(tab)) === "instructions") await leave(tab, () => tab.click("article button"));
      await stateOf(tab);
      isSameAfterReload = before === (await tab.innerText("main"));
      await tab.evaluate("dispatchEvent(new Event('blur'))");
    }
    const box = await tab.locator("canvas").first().boundingBox();
    await tab.screenshot({ path: `trial-${trials.length}.png` });
    trials.push({ corner: [box?.x ?? 0, box?.y ?? 0].map((place) => Math.round(place * SCALE)) });
    const last = tab.locator("main button:not(:has-text('Play again'))").last();
    await leave(tab, () => (trials.length % 2 === 0 ? last.click() : tab.keyboard.press("1")));
  }
  await tab.fill("textarea", "=1+1 <b>bold</b>");
  await tab.screenshot({ path: "finished.png" });
  await leave(tab, () => tab.click("text=Send the comment"));
  return { texts, trials, isSameAfterReload, received: (await Promise.all(received)).join("\n") };
}

// An emulated scale would round the layout to CSS pixels, which no real screen does.
const session = await Session.start([`--force-device-scale-factor=${SCALE}`, "--window-size=900,780"]);
try {
  console.log(
    JSON.stringify({
      ...(await participate(session, process.argv[2] ?? "")),
      complaints: session.complaints,
    }),
  );
} finally {
  await session.close();
}
