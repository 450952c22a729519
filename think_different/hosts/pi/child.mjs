// The extension's Python child: how to start it, and the connection to it.
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const NAME = "think-different";
const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
const START_MS = 15000;
const INSTALL_MS = 120000;

/** Ways to start the child. None comes from the project that Pi is working in. */
export function launchers(python) {
  const module = ["-P", "-m", "think_different", "pi-bridge"];
  const named = process.env.THINK_DIFFERENT_PYTHON || python;
  if (named) return [[named, module, START_MS]];
  const own = [".venv/bin/python", ".venv/Scripts/python.exe"].map((path) => join(ROOT, path));
  const checkout = existsSync(join(ROOT, "pyproject.toml"));
  return [
    [NAME, ["pi-bridge"], START_MS],
    ...own.filter(existsSync).map((path) => [path, module, START_MS]),
    ["python3", module, START_MS],
    ...(checkout ? [["uv", ["run", "--quiet", "--project", ROOT, NAME, "pi-bridge"], INSTALL_MS]] : []),
  ];
}

/** The RPC connection to the Python child. When it dies or stalls, every pending call is rejected. */
export class Child {
  #pending = new Map();
  #next = 0;
  #stderr = "";
  #timer;

  constructor(command, args, timeoutMs, handlers) {
    this.timeoutMs = timeoutMs;
    this.process = spawn(command, args, { cwd: ROOT, windowsHide: true });
    this.process.on("error", (error) => this.close(error.message));
    this.process.on("close", (code, signal) =>
      this.close(this.#stderr.trim().split("\n").pop() || `it exited with ${signal ?? code}`),
    );
    this.process.stdin.on("error", () => {});
    this.process.stderr.on("data", (data) => (this.#stderr = (this.#stderr + data).slice(-500)));
    let buffer = "";
    this.process.stdout.setEncoding("utf8").on("data", (data) => {
      const lines = (buffer + data).split("\n");
      buffer = lines.pop();
      for (const line of lines) this.#receive(line, handlers).catch((e) => this.close(e.message));
    });
  }

  call(name, values) {
    if (this.failure) return Promise.reject(new Error(this.failure));
    return new Promise((resolve, reject) => {
      this.#pending.set(++this.#next, { resolve, reject });
      this.#send({ id: this.#next, call: name, with: values });
      if (this.#pending.size === 1) this.#resetStallTimer();
    });
  }

  close(failure) {
    this.failure ??= failure;
    clearTimeout(this.#timer);
    for (const { reject } of this.#pending.values()) reject(new Error(this.failure));
    this.#pending.clear();
    this.process.kill("SIGKILL");
    for (const stream of this.process.stdio) stream?.destroy();
  }

  async #receive(line, handlers) {
    const message = JSON.parse(line);
    const waiting = this.#pending.get(message.re);
    this.#pending.delete(message.re);
    this.#resetStallTimer();
    if (message.error) waiting?.reject(new Error(message.error));
    else if (waiting) waiting.resolve(message.result);
    else if (message.do) handlers[message.do](message.with);
    else if (message.call) {
      const result = await handlers[message.call](message.with, message.id);
      this.#send({ re: message.id, result });
    }
  }

  #send(message) {
    this.process.stdin.write(`${JSON.stringify(message)}\n`);
  }

  #resetStallTimer() {
    clearTimeout(this.#timer);
    if (this.#pending.size) this.#timer = setTimeout(() => this.close("it stalled"), this.timeoutMs);
  }
}
