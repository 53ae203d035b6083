// Keeps this tab in step with the server. Requests go one at a time, in the order of the user's gestures.

import { get, post } from "./api.js";
import { byId, tell } from "./dom.js";

const TAB = Math.random().toString(36).slice(2);
const RETRY_MILLISECONDS = 1000;

export const reporting = (work) => async (...given) => {
  try {
    return await work(...given);
  } catch (error) {
    if (error.name !== "AbortError") tell(error.message);
  }
};

// What a tab was showing, as every request says it.
export const seenOn = ({ page, revision, model }) => ({ tab: TAB, page, revision, model });

export class Session {
  page = -1;
  screen = null;
  #queue = Promise.resolve();
  #waiting = 0;
  #watcher = null;

  constructor(onScreen) {
    this.onScreen = onScreen;
  }

  async loadProject() {
    const project = await get("project");
    // The folders that all pages share say nothing.
    const paths = project.pages.map((name) => name.split(/(?<=[/\\])/));
    let shared = 0;
    while (paths.every((parts) => parts.length > shared + 1 && parts[shared] === paths[0][shared])) shared++;
    project.names = paths.map((parts) => parts.slice(shared).join(""));
    project.labelsName = project.labels.split(/[/\\]/).at(-1);
    this.project = project;
  }

  async #take(next) {
    if (next.pageCount !== this.project.names.length) await this.loadProject();
    if (next.page !== this.page || (this.screen?.page === next.page && next.version <= this.screen.version)) return;
    this.screen = next;
    this.onScreen();
  }

  // Resolves with the page's first screen. From then on, the server answers whenever anything has changed.
  open(page) {
    this.page = page;
    this.#watcher?.abort();
    const { signal } = (this.#watcher = new AbortController());
    return new Promise(reporting(async (resolve) => {
      for (let since = ""; !signal.aborted; ) {
        try {
          await this.#take(await get(`screen?page=${page}${since}`, signal));
          since = `&since=${this.screen.version}`;
          showStopped(false);
          resolve();
        } catch (error) {
          if (!error.isGone) throw error;
          showStopped(true);
          since = "";
          await new Promise((later) => setTimeout(later, RETRY_MILLISECONDS));
        }
      }
    }));
  }

  // Runs `work` once all that was asked for earlier has been answered.
  inTurn(work) {
    document.body.dataset.waiting = ++this.#waiting;
    this.#queue = this.#queue.then(reporting(work)).finally(() => (document.body.dataset.waiting = --this.#waiting));
    return this.#queue;
  }

  // Only for work that is in its turn. Resolves with the screen that the action led to.
  async send(action, seen) {
    const next = await post("action", { ...action, ...seenOn(seen) });
    await this.#take(next);
    return next;
  }

  async until(holds) {
    while (!holds(this.screen)) await this.#take(await get(`screen?page=${this.page}&since=${this.screen.version}`));
  }
}

function showStopped(isStopped) {
  const dialog = byId("stopped");
  if (isStopped === dialog.open) return;
  if (isStopped) dialog.showModal();
  else dialog.close();
  document.title = isStopped ? "wrapind (stopped)" : "wrapind";
}
