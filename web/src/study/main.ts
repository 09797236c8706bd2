// A participant's way through a study: consent, instructions, trials and thanks.

import {
  type Description,
  type Finished,
  NOT_CURRENT,
  Refusal,
  type Screen,
  server,
  UNKNOWN_PARTICIPANT,
} from "./api";
import { ask, element, show } from "./dom";
import { present } from "./trial";

async function join({ title, consent }: Description): Promise<Screen> {
  while ((await ask("consent", title, [consent], ["I agree, and will take part", "No, thank you"])) !== 0) {
    await ask("declined", title, ["Nothing has been stored. You can close this page."], ["Back"]);
  }
  await server.join();
  return server.screen();
}

/** Returns nothing once the browser is handed to somebody else. */
async function thank({ code, has_commented }: Finished): Promise<Screen | null> {
  const saved = `Your answers are saved under the code ${code}.`;
  const field = element("textarea", "");
  field.maxLength = 1000;
  field.ariaLabel = "Your comment";
  const invitation = "Is there anything that we should know? Please do not give your name.";
  const labels = ["Start again, for another person", "Send the comment"];
  const pressed = has_commented
    ? await ask("finished", "Thank you", [saved], labels.slice(0, 1))
    : await ask("finished", "Thank you", [saved, invitation, field], labels);
  if (pressed === 1) return server.comment(field.value);
  server.leave();
  return null;
}

async function advance(description: Description, screen: Screen | null): Promise<Screen | null> {
  if (screen === null) return server.hasJoined() ? server.screen() : join(description);
  if (screen.state === "finished") return thank(screen);
  if (screen.instructions) {
    await ask("instructions", description.title, [screen.instructions], ["Go on"]);
    show("loading");
  }
  return server.answer(await present(screen));
}

async function run(): Promise<void> {
  const description = await server.describe();
  document.title = description.title;
  for (let screen: Screen | null = null; ;) {
    try {
      screen = await advance(description, screen);
    } catch (error) {
      const status = error instanceof Refusal ? error.status : 0;
      if (status === UNKNOWN_PARTICIPANT) server.leave();
      else if (status !== NOT_CURRENT) {
        const cause = error instanceof Error ? error.message : String(error);
        await ask(
          "failed",
          "Something went wrong",
          [cause, "Your earlier answers are saved."],
          ["Try again"],
        );
      }
      screen = null;
    }
  }
}

void run();
