// Tells what a person pasted into Pi's terminal from what they typed.
const PASTED_AT = "\ufdd0";

/** Tracks the terminal's bracketed pastes, so that an @ in one attaches nothing. */
export class Pastes {
  #texts = [];
  #words = new Set();

  note(data) {
    for (const [, raw] of data.matchAll(/\x1b\[200~(.*?)(?:\x1b\[201~|$)/gs)) {
      const lines = raw.split(/[\r\n\t]+/).filter((line) => line.includes("@") && /\S\s+\S/.test(line));
      this.#texts.push(...lines.map((line) => line.trim()));
      for (const word of raw.match(/@\S+/g) ?? []) this.#words.add(word);
    }
  }

  /** The line with each pasted @ marked. */
  marked(line) {
    const mark = (text) => text.replaceAll("@", PASTED_AT);
    return [...this.#texts, ...this.#words].reduce((result, pasted) => result.replaceAll(pasted, mark), line);
  }

  /** Forget pasted words, which may be typed next time. Keep sentences, which ↑ may bring back. */
  sent() {
    this.#words.clear();
  }
}

export const unmarked = (line) => line?.replaceAll(PASTED_AT, "@");
