// Chromium with a published page in it. The page is a file, or a folder that is served on the loopback address.

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, statSync } from "node:fs";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";

/** It only keeps a broken test from hanging. */
const PATIENCE = 300_000;

export const PHONE: BrowserContextOptions = {
  viewport: { width: 390, height: 780 },
  isMobile: true,
  hasTouch: true,
};

export class Session {
  /** What pages have logged as errors or warnings, and any address outside them that they asked for. */
  readonly complaints: string[] = [];
  bytesServed = 0;
  /** A file that would take `bytesServed` past this is never answered. */
  mostBytes = Infinity;
  private readonly servers: Server[] = [];

  private constructor(private readonly browser: Browser) {}

  static async start(flags: string[] = []): Promise<Session> {
    const executablePath =
      process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
    return new Session(
      await chromium.launch({
        executablePath,
        args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", ...flags],
      }),
    );
  }

  async addressOf(page: string): Promise<string> {
    if (!statSync(page).isDirectory()) return pathToFileURL(page).href;
    const server = createServer((request, response) => {
      const file = join(page, request.url === "/" ? "index.html" : (request.url ?? ""));
      if (!existsSync(file)) return void response.writeHead(404).end();
      const bytes = readFileSync(file);
      if (this.bytesServed + bytes.length > this.mostBytes) return;
      this.bytesServed += bytes.length;
      response.end(bytes);
    });
    this.servers.push(server);
    await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  }

  /** `prelude` is a script that runs before the page's own. */
  async open(address: string, options: BrowserContextOptions, prelude = ""): Promise<Page> {
    const page = await (await this.browser.newContext(options)).newPage();
    page.setDefaultTimeout(PATIENCE);
    page.on("pageerror", (error) => this.complaints.push(error.message));
    page.on("console", (message) => {
      // The driver remarks on the stall that a screenshot causes.
      const counts = ["error", "warning"].includes(message.type()) && !message.text().includes("Performance");
      if (counts) this.complaints.push(message.text());
    });
    const own = address.split("#")[0] ?? "";
    await page.route(
      (url) => !url.href.startsWith(own),
      (route) => {
        this.complaints.push(`it asked for ${route.request().url()}`);
        return route.abort();
      },
    );
    await page.addInitScript(prelude);
    await page.goto(address);
    return page;
  }

  async close(): Promise<void> {
    await this.browser.close();
    this.servers.forEach((server) => server.close().closeAllConnections());
  }
}

/** Waits until the picture is complete, and writes it to `NAME.png`. */
export async function shoot(page: Page, name: string): Promise<void> {
  // By then the page has noticed whatever was just done to it.
  await page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))");
  await page.waitForSelector("body:is([data-ready], [data-failed])", { state: "attached" });
  await page.screenshot({ path: `${name}.png` });
}

/** What a page says once it has failed. */
export async function messageOf(page: Page): Promise<string> {
  await page.waitForSelector("#message-text");
  return page.innerText("#message-text");
}
