// Building the page. All text goes in as text, and never as markup.

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** Replaces all that is shown. `state` names it, for whoever drives the page. */
export function show(state: string, ...children: Node[]): void {
  document.querySelector("main")?.replaceChildren(...children);
  document.body.dataset.state = state;
}

/** Shows a page of text, and waits for one of its buttons, whose index it returns. */
export function ask(
  state: string,
  title: string,
  body: (Node | string)[],
  labels: string[],
): Promise<number> {
  const paragraphs = body.map((part) => (typeof part === "string" ? element("p", "", part) : part));
  const buttons = labels.map((label) => element("button", "", label));
  show(state, element("article", "", element("h1", "", title), ...paragraphs, ...buttons));
  return new Promise((resolve) =>
    buttons.forEach((button, index) => (button.onclick = () => resolve(index))),
  );
}

/** The time of the display's next frame. */
export function nextFrame(): Promise<number> {
  return new Promise(requestAnimationFrame);
}
