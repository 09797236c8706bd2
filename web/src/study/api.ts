// The server's side of a study. `src/study/server/` has the same fields.

export interface Description {
  title: string;
  consent: string;
}

export interface Trial {
  state: "trial";
  number: number;
  instructions: string | null;
  is_practice: boolean;
  remaining: number | null;
  question: string;
  /** How many stimuli are shown in turn, and how many more can be chosen. */
  shown: number;
  options: number;
  answers: string[];
  fixation_ms: number;
  mask_ms: number;
  frames_per_second: number;
  plays: number;
}

export interface Finished {
  state: "finished";
  code: string;
  has_commented: boolean;
}

export type Screen = Trial | Finished;

export interface Timing {
  response_ms: number;
  fixation_ms: number;
  shown_ms: number;
  mask_ms: number;
  plays: number;
  dropped_frames: number;
  focus_lost: number;
  is_cut_off: boolean;
}

export interface Answer {
  trial: number;
  choice: number;
  timing: Timing;
}

/** The server has understood a request, and refused it. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export const UNKNOWN_PARTICIPANT = 401;
/** The trial was answered already: in another tab, or just before the connection broke. */
export const NOT_CURRENT = 409;
const TOKEN = "vergence-study-token";
const RETRY_MS = 1000;

/** Tries until the server answers, since it may be restarting. Asking twice does no harm. */
async function request(path: string, body?: object): Promise<ArrayBuffer> {
  const trouble = document.getElementById("trouble") as HTMLElement;
  const headers = {
    Authorization: `Bearer ${localStorage.getItem(TOKEN)}`,
    "Content-Type": "application/json",
  };
  for (;;) {
    try {
      const reply = await fetch(
        `api/${path}`,
        body ? { method: "POST", headers, body: JSON.stringify(body) } : { headers },
      );
      if (!reply.ok) throw new Refusal(reply.status, await reply.text());
      const bytes = await reply.arrayBuffer();
      trouble.hidden = true;
      return bytes;
    } catch (error) {
      trouble.hidden = error instanceof Refusal;
      if (error instanceof Refusal) throw error;
      trouble.textContent = "The server cannot be reached. Nothing is lost, and this page keeps trying.";
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

async function json<T>(path: string, body?: object): Promise<T> {
  return JSON.parse(new TextDecoder().decode(await request(path, body))) as T;
}

export const server = {
  describe: () => json<Description>("study"),
  hasJoined: () => localStorage.getItem(TOKEN) !== null,
  join: async () =>
    localStorage.setItem(TOKEN, (await json<{ token: string }>("join", { consents: true })).token),
  leave: () => localStorage.removeItem(TOKEN),
  screen: () => json<Screen>("trial"),
  pixels: (trial: number, place: number) => request(`stimulus/${trial}/${place}`),
  answer: (answer: Answer) => json<Screen>("answer", answer),
  comment: (text: string) => json<Screen>("comment", { text }),
};
