// The Pi extension. Pi loads only JavaScript, so this forwards its events to one Python child,
// which holds all the logic. The only messages here are those for when Python cannot be run.
import { writeSync } from "node:fs";
// A namespace import: an old Pi may lack an export, and must still load this to be told so.
import * as agent from "@earendil-works/pi-coding-agent";
import { Child, launchers, NAME } from "./child.mjs";
import { Pastes, unmarked } from "./pastes.mjs";

const STALL_MS = 5000;
const MAX_RESTARTS = 2;
const THINK_FLAGS = { think: "NAME|auto|random|off", seat: "STEP=MODEL,…", panel: "MODEL,MODEL,…", steer: "Wait at each gate" };
const CHECK_FLAGS = { check: "CMD", attempts: "N", "check-timeout": "SECONDS", "check-env": "NAME,…" };
const REMEDY =
  'Pi carries on without it. Install it with Python 3.11+ (pip install ".[all]" in its clone) so ' +
  "that think-different is on PATH, or set THINK_DIFFERENT_PYTHON. Then type /think.";
// The first Pi with `context_with_system`. An older one accepts the handler and never calls it.
const OLDEST_PI = "0.87.0";
const TOO_OLD =
  `${NAME} is off: it needs Pi ${OLDEST_PI} or newer, and this is ${agent.VERSION}, on Node ` +
  `${process.versions.node}. On a Node below 22.19, npm picks an old Pi. Use a newer Node, and run: ` +
  "npm install -g @earendil-works/pi-coding-agent@latest";

const blocksOf = ({ content }) => (typeof content === "string" ? [{ type: "text", text: content }] : content);
const textOf = (message) => blocksOf(message).flatMap((block) => block.text ?? []).join("\n");
const nonTextBlocks = (message) => blocksOf(message).filter((block) => block.type !== "text");

const nameOf = ({ provider, id }) => `${provider}/${id}`;
const blocksFor = ({ content, images }) => [
  ...images.map(({ media_type, data }) => ({ type: "image", mimeType: media_type, data })),
  { type: "text", text: content },
];
const messagesOfRound = ({ message, results }) => [
  message,
  ...results.map(({ text, ...result }) => ({ ...result, role: "toolResult", content: [{ type: "text", text }], timestamp: 0 })),
];
// In print mode Pi joins piped text to the prompt, and that text may be anyone's.
const isTyped = (context, text) => context.hasUI || process.argv.some((arg) => arg.includes(text.trim()));

/** A message's content with our thinking and answer in place of its text. Native thinking and tool calls are never touched. */
function displayedContent(message, { thinking, text }) {
  return [
    ...message.content.filter((block) => block.type === "thinking"),
    ...(thinking ? [{ type: "thinking", thinking }] : []),
    ...(text ? [{ type: "text", text }] : []),
    ...nonTextBlocks(message).filter((block) => block.type !== "thinking"),
  ];
}

/** Warn that Pi is too old. Our commands are still registered, so that `/think` is not sent to the model as a question. */
function disableForOldPi(pi) {
  const say = (_, context) => void (context.hasUI ? context.ui.notify(TOO_OLD, "warning") : writeSync(2, `${TOO_OLD}\n`));
  pi.on("session_start", say);
  // With no interface, the message from the start is still the last line.
  const handler = async (_, context) => context.hasUI && say(_, context);
  for (const name of ["think", "check"]) pi.registerCommand(name, { description: `Needs Pi ${OLDEST_PI}`, handler });
}

/** Whether another copy was loaded first, as with a global and a project install. Pi refuses to start with both. */
function isAlreadyLoaded(pi) {
  const probe = { answered: false };
  pi.events?.emit(`${NAME}:loaded`, probe);
  if (probe.answered) return true;
  const stop = pi.events?.on(`${NAME}:loaded`, (later) => (later.answered = true));
  // An older Pi keeps its listeners over a reload.
  if (stop) pi.on("session_shutdown", () => stop());
  return false;
}

export default function thinkDifferent(pi, python) {
  // A Pi that takes one of our steps must have no way back into us.
  if (process.env.THINK_DIFFERENT_STEP || isAlreadyLoaded(pi)) return;
  for (const [name, description] of Object.entries({ ...THINK_FLAGS, ...CHECK_FLAGS })) {
    pi.registerFlag(name, { type: name === "steer" ? "boolean" : "string", description });
  }
  if ((agent.VERSION ?? "0").localeCompare(OLDEST_PI, "en", { numeric: true }) < 0) return disableForOldPi(pi);

  let ctx, child, starting, warned, streamed, inWorkflow, onSettled;
  let restarts = 0;
  let transcript = [];
  let checker = {};
  const typed = [];
  const pastes = new Pastes();
  const commandTurns = [];
  const calls = new Map();
  const tools = new Map();

  const modelNamed = (name) => ctx.modelRegistry.getAvailable().find((model) => nameOf(model) === name) ?? ctx.model;

  const handlers = {
    save: ({ state }) => pi.appendEntry(NAME, state),
    status: ({ text }) => ctx.ui.setStatus(NAME, text ?? undefined),
    usage({ usage, model }) {
      const { provider, id } = modelNamed(model);
      // Before 1.8, Pi cannot count what an extension spends.
      pi.appendUsage?.({ kind: NAME, provider, model: id, usage });
    },
    host: () => ({ model: nameOf(ctx.model), contextWindow: ctx.model.contextWindow ?? 0, mayRead: mayRead() }),
    models: () => ctx.modelRegistry.getAvailable().map(nameOf),
    select: ({ title, options }) => ctx.ui.select(title, options),
    input: ({ title }) => (ctx.hasUI ? ctx.ui.input(title, undefined, { signal: ctx.signal }) : undefined),
    cancel: ({ id }) => calls.get(id)?.abort(),
    transcript: () => transcript,
    notify({ text, level, output }) {
      if (ctx.hasUI) ctx.ui.notify(text, level);
      else if (ctx.mode === "json") pi.appendEntry(`${NAME}-notice`, { text, level });
      else writeSync(output ? 1 : 2, `${text}\n`);
    },
    progress({ lines, call }) {
      if (call) tools.get(call)?.({ content: [{ type: "text", text: lines.join("\n") }], details: {} });
      else ctx.ui.setWidget(NAME, lines ?? undefined);
    },
    async complete({ messages, maxTokens, temperature, tools: offered, rounds, seat }, id) {
      const stepModel = modelNamed(seat);
      const { api, provider, id: model } = stepModel;
      const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 };
      const earlier = { api, provider, model, stopReason: "stop", usage: { ...cost, totalTokens: 0, cost } };
      const context = {
        systemPrompt: messages.find((m) => m.role === "system")?.content,
        messages: messages
          .filter((m) => m.role !== "system")
          .map((m) => ({ ...(m.role === "assistant" && earlier), role: m.role, content: blocksFor(m), timestamp: 0 })),
      };
      calls.set(id, new AbortController());
      const signal = AbortSignal.any([calls.get(id).signal, ...(ctx.signal ? [ctx.signal] : [])]);
      const reasoning = stepModel.reasoning && ctx.thinkingLevel !== "off" ? ctx.thinkingLevel : undefined;
      // A reasoning model may refuse a temperature.
      const options = { signal, maxTokens: Math.min(maxTokens ?? Infinity, stepModel.maxTokens), reasoning, temperature: stepModel.reasoning ? undefined : (temperature ?? undefined) };
      try {
        if (offered.length) context.tools = offered;
        context.messages.push(...rounds.flatMap(messagesOfRound));
        return await ctx.modelRegistry.streamSimple(stepModel, context, options).result();
      } catch (error) {
        return { stopReason: "error", errorMessage: error.message };
      } finally {
        calls.delete(id);
      }
    },
  };

  /** Whether steps may read the project. Not if the user has turned `read` off, or put another in its place, as for a sandbox. */
  function mayRead() {
    const read = pi.getAllTools().find((tool) => tool.name === "read");
    return read?.sourceInfo.source === "builtin" && pi.getActiveTools().includes("read");
  }

  async function start() {
    let failure;
    for (const [command, args, timeoutMs] of launchers(python)) {
      child = new Child(command, args, timeoutMs, handlers);
      try {
        register(await child.call("hello", { cwd: ctx.cwd }));
        child.timeoutMs = STALL_MS;
        return;
      } catch (error) {
        child.close(error.message);
        if (!failure || !error.message.includes("ENOENT")) failure = error;
        if (error.message === "it stalled") break;
      }
    }
    throw failure;
  }

  /** Call Python. On a failure return undefined, and warn the first time. */
  async function call(context, name, values = {}) {
    ctx = context;
    try {
      await (starting ??= start());
      return await child.call(name, values);
    } catch (error) {
      child?.close(error.message);
      for (const controller of calls.values()) controller.abort();
      const text = `${NAME} is not running (${error.message}). ${REMEDY}`;
      if (!warned) handlers.notify({ text, level: "warning" });
      warned = true;
    }
  }

  const stateOf = ({ sessionManager }) =>
    sessionManager.getBranch().findLast((e) => e.type === "custom" && e.customType === NAME)?.data ?? null;
  const withState = (context, name, values) => call(context, name, { ...values, state: stateOf(context), checker });

  /** Let the next call restart a dead child: always if the user `asked`, or else only a few times. */
  function allowRestart(asked) {
    if (!child?.failure || (!asked && ++restarts > MAX_RESTARTS)) return;
    child = starting = undefined;
    warned &&= !asked;
  }

  /** Print mode exits when a command returns, so wait for the turn, unless it never begins. */
  async function waitForTurn(context) {
    let timer;
    await new Promise((resolve) => {
      onSettled = resolve;
      timer = setInterval(() => context.isIdle() && resolve(), STALL_MS);
    });
    clearInterval(timer);
  }

  const command = {
    getArgumentCompletions: async (argument) => (await withState(ctx, "completions", { argument })) ?? null,
    async handler(argument, context) {
      allowRestart(true);
      const turn = await withState(context, "input", { text: `/think ${argument}`, picker: context.hasUI });
      if (!turn?.task) return;
      commandTurns.push(turn);
      if (isTyped(context, argument)) typed.push(pastes.marked(turn.task));
      pi.sendUserMessage(turn.task, { deliverAs: "followUp" });
      if (!context.hasUI) await waitForTurn(context);
    },
  };

  const check = {
    async handler(argument, context) {
      allowRestart(true);
      checker = (await withState(context, "check", { argument, typed: isTyped(context, argument) })) ?? checker;
    },
  };

  function register({ tool, command: description, check: checkDescription }) {
    pi.registerCommand("think", { ...command, description });
    pi.registerCommand("check", { ...check, description: checkDescription });
    pi.registerTool({
      ...tool,
      label: tool.name,
      async execute(id, args, _signal, onUpdate, context) {
        tools.set(id, onUpdate);
        const done = await withState(context, "tool", { id, arguments: args });
        tools.delete(id);
        if (!done) throw new Error(`${NAME} is not running.`);
        const { text, details = {}, usage, isError } = done;
        return { content: [{ type: "text", text }], details, usage: usage ?? undefined, isError };
      },
    });
  }

  pi.registerCommand("think", command);
  pi.registerCommand("check", check);

  pi.on("session_start", async ({ reason }, context) => {
    if (context.mode === "tui") context.ui.onTerminalInput((data) => pastes.note(data));
    const given = reason === "startup" ? Object.keys(THINK_FLAGS).filter((name) => pi.getFlag(name)) : [];
    const flags = Object.fromEntries(given.map((name) => [name, pi.getFlag(name)]));
    const check_flags = Object.keys(CHECK_FLAGS).map((name) => pi.getFlag(name) ?? null);
    checker = (await withState(context, "start", { flags, check_flags })) ?? checker;
  });
  pi.on("session_tree", async (_, context) => void (await withState(context, "status")));
  pi.on("session_shutdown", () => {
    warned = true;
    child?.close("the session ended");
  });
  pi.on("agent_settled", async (_, context) => {
    // Only an aborted workflow has anything left to report.
    const settling = call(context, "settled");
    if (inWorkflow) await settling;
    onSettled?.();
  });

  pi.on("input", async ({ text, source }, context) => {
    if (source === "extension") return;
    allowRestart(false);
    if (text.includes("@") && isTyped(context, text)) typed.push(pastes.marked(text));
    // Most lines can be neither a command nor the answer to one, and are spared the round trip.
    if (!stateOf(context)?.waiting && !/think/i.test(text.slice(0, 200).normalize("NFKC"))) return;
    const turn = await withState(context, "input", { text, picker: context.hasUI });
    if (!turn) return;
    if (!turn.task) return { action: "handled" };
    commandTurns.push(turn);
    if (unmarked(typed.at(-1)) === text) typed.splice(-1, 1, pastes.marked(turn.task));
    return { action: "transform", text: turn.task };
  });

  pi.on("context_with_system", async ({ messages }, context) => {
    streamed = undefined;
    transcript = messages.map(({ thinkDifferent, ...m }) => (thinkDifferent?.raw ? { ...m, content: thinkDifferent.raw } : m));
    const asked = messages.flatMap((message, index) => (message.role === "user" ? [index] : []));
    const tags = asked.map((index) => messages[index].thinkDifferent ?? null);
    const { added = [], instead, extra, refused } = (await call(context, "context", { tags })) ?? {};
    if (refused) context.abort();
    inWorkflow = Boolean(instead);
    const sent = [...transcript];
    const write = (index, blocks, text) => (sent[index] = { ...sent[index], content: [...blocks, { type: "text", text }] });
    added.forEach((text, n) => text && write(asked[n], blocksOf(sent[asked[n]]), `\n\n${text}`));
    if (instead) sent[asked.at(-1)] = { ...sent[asked.at(-1)], content: blocksFor(instead) };
    if (extra) sent.push({ role: "user", content: extra, timestamp: 0 });
    return { messages: sent };
  });

  // Only the terminal interface redraws from the message; other modes send the raw deltas.
  pi.on("message_update", async ({ message, assistantMessageEvent: event }, context) => {
    if (context.mode !== "tui") return;
    const more = event.type === "text_delta" && (await call(context, "delta", { text: event.delta }));
    if (more) streamed = { thinking: (streamed?.thinking ?? "") + more.thinking, text: (streamed?.text ?? "") + more.text };
    if (streamed) message.content = displayedContent(message, streamed);
  });

  pi.on("message_end", async ({ message }, context) => {
    if (message.role === "user") {
      const text = textOf(message);
      const index = commandTurns.findIndex((turn) => text.startsWith(turn.task));
      const own = typed.findIndex((line) => text.startsWith(unmarked(line)));
      if (context.mode === "tui" && !context.ui.getEditorText()) pastes.sent();
      const tag = await withState(context, "prompt", {
        text,
        tag: index < 0 ? null : commandTurns.splice(index, 1)[0].tag,
        typed: own < 0 ? "" : typed.splice(own, 1)[0],
      });
      return tag ? { message: { ...message, thinkDifferent: tag } } : undefined;
    }
    const shown = message.role === "assistant" && (await call(context, "reply", { message }));
    if (!shown) return;
    if (shown.again) pi.sendMessage({ customType: NAME, content: shown.again, display: false }, { deliverAs: "steer" });
    const thinkDifferent = { raw: message.content, ...shown.keep };
    return { message: { ...message, ...shown.ending, content: displayedContent(message, shown), thinkDifferent } };
  });
}
