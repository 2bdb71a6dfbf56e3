// Reads the JSON Lines of docs/trace-format.md into the model.

import { ENVIRONMENT_KEY, GLOBAL_LEXICAL, NEVER, OBJECT_KEY, OUTER_KEY, SUSPENDED_KEY } from "./model.js";
import { Timeline } from "./timeline.js";
/** @import { Box, ExecutionContext, StackFrame, Lookup, Output, Row, Span, Step, Suspension, Task, Value } from "./model.js" */

export class Recording {
  file = "";
  desugared = "";
  /** @type {number[][]} */
  links = [];
  /** The traced file is number 0. @type {{ name: string, text: string }[]} */
  sources = [];
  /** @type {Step[]} */
  steps = [];
  /** In creation order. @type {Box[]} */
  boxes = [];
  /** @type {(Box | undefined)[]} */
  boxesById = [];
  /** @type {Task[]} */
  tasks = [];
  /** @type {Suspension[]} */
  suspensions = [];
  /** @type {Output[]} */
  outputs = [];
  /** Lines of JSON. @type {string[]} */
  retained = [];
  clock = new Timeline(0, 0);
  end = { reason: "truncated", text: "The trace is incomplete." };

  /** @param {number} number from 1 */
  getStep(number) {
    return this.steps[number - 1];
  }

  /**
   * @param {number} step
   * @returns {Lookup[]}
   */
  getLookups(step) {
    return JSON.parse(`[${this.getStep(step).lookups}]`);
  }

  /** @param {Value | undefined} value */
  getBox(value) {
    return typeof value === "number" ? this.boxesById[value] : undefined;
  }

  /**
   * Returns the environment `id` and its ancestors, innermost first.
   * @param {Value | undefined} id
   */
  getScopeChain(id) {
    const chain = [];
    for (let box = this.getBox(id); box; box = this.getBox(box.parent)) chain.push(box);
    return chain;
  }
}

/**
 * @param {Span} outer
 * @param {Span} inner
 */
function containsSpan(outer, inner) {
  return (outer[0] - inner[0] || outer[1] - inner[1]) <= 0 && (outer[2] - inner[2] || outer[3] - inner[3]) >= 0;
}

export class Reader {
  recording = new Recording();
  #unfinishedLine = "";
  /** The step that the changes being read belong to. */
  #currentStep = 1;
  /** @type {StackFrame | undefined} */
  #stack;
  #lookups = "";
  /** @type {Box | undefined} */
  #subject;
  /** @type {ExecutionContext[]} */
  #contexts = [];
  /** The last step that each context ran. @type {Map<ExecutionContext, Step>} */
  #lastSteps = new Map();
  /** @type {Map<ExecutionContext, Suspension>} */
  #suspended = new Map();
  /** @type {Task[]} */
  #tasks = [];

  /** @param {string} text the next chunk of the trace, which may end within a line */
  read(text) {
    const lines = text.split("\n");
    lines[0] = this.#unfinishedLine + lines[0];
    this.#unfinishedLine = lines.pop() ?? "";
    for (const line of lines) {
      // These two event types dominate a long trace, so they are parsed lazily.
      if (line.startsWith('{"event":"lookup"')) this.#lookups += this.#lookups ? `,${line}` : line;
      else if (line.startsWith('{"event":"retained"')) this.recording.retained.push(line);
      else if (line !== "") this.#applyEvent(JSON.parse(line));
    }
    return this;
  }

  /** @param {any} event a line of the trace */
  #applyEvent(event) {
    const { recording } = this;
    const currentStep = this.#currentStep;
    const context = this.#contexts[event.context ?? 0];
    switch (event.event) {
      case "trace":
        if (event.version !== 1) throw new Error(`unsupported trace format version ${event.version}`);
        Object.assign(recording, { file: event.file, desugared: event.desugared ?? "", links: event.links ?? [] });
        recording.sources[0] = { name: event.file, text: event.source };
        break;
      case "source":
        recording.sources[event.source] = event;
        break;
      case "step":
        this.#endStep(event, context);
        break;
      case "push":
        this.#pushContext(this.#addContext(event));
        break;
      case "created":
        context.creationStep = currentStep;
        break;
      case "scope":
        context.scope.set(currentStep, event.env);
        break;
      case "this":
        context.thisValue.set(currentStep, event.value);
        break;
      case "suspend":
        this.#suspendContext(context, event.reason);
        break;
      case "resume":
        this.#resumeContext(context);
        break;
      case "pop":
        this.#lastSteps.delete(context);
        this.#stack = this.#stack?.below;
        break;
      case "env":
        this.#addEnvironment(event);
        break;
      case "object":
        this.#addObject(event);
        break;
      case "write":
      case "unbind":
        this.#writeRow(event.env, event.name, event.value, event.kind);
        break;
      case "property":
        this.#writeRow(event.object, event.key, event.value);
        break;
      case "exit":
        this.#requireBox(event.env).exitStep = currentStep;
        break;
      case "unreachable":
        for (const id of event.ids) this.#requireBox(id).endStep = currentStep;
        break;
      case "enqueue":
        this.#tasks[event.task] = { ...event, startStep: currentStep, endStep: NEVER };
        recording.tasks.push(this.#tasks[event.task]);
        break;
      case "dequeue":
        this.#tasks[event.task].endStep = currentStep;
        break;
      case "clock":
        recording.clock.set(currentStep, event.time);
        break;
      case "output":
        recording.outputs.push({ step: currentStep, text: event.text, stream: event.stream });
        break;
      case "end":
        recording.end = event;
        break;
    }
  }

  /** Computes the suspension and variable lifetimes that require the complete trace, and returns the recording. */
  finish() {
    const { recording } = this;
    if (recording.steps.length === 0) throw new Error("the trace contains no steps");
    for (const [context, suspension] of this.#suspended) {
      suspension.endStep = recording.getBox(context.scope.at(NEVER))?.endStep ?? NEVER;
    }
    for (const box of recording.boxes) {
      if (box.isEnvironment) continue;
      for (const { key, values } of box.rows) if (key === ENVIRONMENT_KEY || key === SUSPENDED_KEY) this.#markCapturedVariablesUsed(box, values.values[0]);
    }
    // The `retained` events also flag variables whose capturing closures are reachable only through a leak.
    for (const line of recording.retained.filter((text) => text.includes('"sibling"'))) {
      const { env, variables } = JSON.parse(line);
      for (const { name, status } of variables) {
        const row = this.#requireBox(env).rowsByKey.get(name);
        if (row && status === "sibling") row.usedUntil = Math.min(row.usedUntil, recording.steps.length);
      }
    }
    return recording;
  }

  /**
   * @param {Box} closure a function or a generator
   * @param {Value | undefined} environment
   */
  #markCapturedVariablesUsed({ at, source, endStep }, environment) {
    for (const box of this.recording.getScopeChain(environment)) {
      if (box.exitStep >= box.endStep) continue;
      for (const row of box.rows) {
        if (row.usedUntil >= endStep) continue;
        // A closure from another source, such as an `eval`, may use any variable.
        if (!at || source !== box.source || row.capturedBy?.some((user) => containsSpan(at, user.at))) row.usedUntil = endStep;
      }
    }
  }

  /**
   * @param {any} event
   * @param {ExecutionContext | undefined} context
   */
  #endStep({ kind, text, at, source }, context) {
    // These steps span a whole script, module or `eval`, so they have no location to highlight.
    if (context?.kind !== "function" && (kind === "call" || kind === "created")) at = undefined;
    const step = { kind, text, at, source, stack: this.#stack, lookups: this.#lookups, subject: this.#subject };
    this.recording.steps.push(step);
    // The location of these steps is in the callee, although `context` is already the caller.
    if (context && at && !["return", "unwind", "suspend"].includes(kind)) this.#lastSteps.set(context, step);
    this.#lookups = "";
    this.#subject = undefined;
    this.#currentStep++;
  }

  /** @param {any} event */
  #addContext(event) {
    return (this.#contexts[event.context] = {
      kind: event.kind,
      name: event.name ?? event.kind,
      callee: event.function,
      calling: this.#contexts[event.calling ?? 0],
      isIndirect: event.direct === false,
      thisValue: new Timeline(this.#currentStep, event.this),
      scope: new Timeline(this.#currentStep, /** @type {number | undefined} */ (undefined)),
      pushStep: this.#currentStep,
      creationStep: this.#currentStep,
    });
  }

  /** @param {ExecutionContext} context */
  #pushContext(context) {
    const below = this.#stack;
    const calledFrom = below && this.#lastSteps.get(below.context);
    this.#stack = { context, below, calledFrom, depth: (below?.depth ?? 0) + 1 };
  }

  /**
   * @param {ExecutionContext} context
   * @param {string} reason
   */
  #suspendContext(context, reason) {
    const suspension = { context, reason, startStep: this.#currentStep, endStep: NEVER };
    this.#suspended.set(context, suspension);
    this.recording.suspensions.push(suspension);
    this.#stack = this.#stack?.below;
  }

  /** @param {ExecutionContext} context */
  #resumeContext(context) {
    const suspension = this.#suspended.get(context);
    if (suspension) suspension.endStep = this.#currentStep;
    this.#suspended.delete(context);
    this.#pushContext(context);
  }

  /** @param {any} event */
  #addEnvironment(event) {
    const box = this.#addBox(event, true, event.id <= GLOBAL_LEXICAL || event.kind === "module");
    for (const { name, value, kind, capturedBy } of event.bindings) this.#addRow(box, name, value, kind, capturedBy);
    if (event.object !== undefined) this.#addRow(box, OBJECT_KEY, event.object);
    if (event.parent !== undefined) this.#addRow(box, OUTER_KEY, event.parent);
    this.#subject = box;
  }

  /** @param {any} event */
  #addObject(event) {
    const box = this.#addBox(event, false, Boolean(event.builtin));
    for (const [key, value] of event.properties) this.#addRow(box, key, value);
    this.#subject ??= box;
  }

  /**
   * @param {any} event
   * @param {boolean} isEnvironment
   * @param {boolean} isRoot
   */
  #addBox({ id, kind, label, at, source, parent }, isEnvironment, isRoot) {
    /** @type {Box} */
    const box = {
      id, isEnvironment, isRoot, kind, label, at, source, parent,
      rows: [], rowsByKey: new Map(), maxRowCount: 0,
      startStep: this.#currentStep, exitStep: NEVER, endStep: NEVER,
      column: -1, top: 0,
    };
    this.recording.boxes.push(box);
    return (this.recording.boxesById[id] = box);
  }

  /**
   * @param {Box} box
   * @param {string} key
   * @param {Value} value
   * @param {string} [kind]
   * @param {Row["capturedBy"]} [capturedBy]
   */
  #addRow(box, key, value, kind, capturedBy) {
    /** @type {Row} */
    const row = { key, kind, capturedBy, isAdded: false, values: new Timeline(this.#currentStep, value), usedUntil: 0 };
    box.rows.push(row);
    box.rowsByKey.set(key, row);
    box.maxRowCount = Math.max(box.maxRowCount, box.rowsByKey.size);
    return row;
  }

  /**
   * @param {number} id
   * @param {string} key
   * @param {Value | undefined} value
   * @param {string} [kind]
   */
  #writeRow(id, key, value, kind) {
    const box = (this.#subject = this.#requireBox(id));
    const row = box.rowsByKey.get(key);
    if (row) row.values.set(this.#currentStep, value);
    else if (value !== undefined) this.#addRow(box, key, value, kind).isAdded = true;
    if (value === undefined) box.rowsByKey.delete(key);
  }

  /** @param {number} id */
  #requireBox(id) {
    const box = this.recording.getBox(id);
    if (!box) throw new Error(`step ${this.#currentStep} uses the unknown id ${id}`);
    return box;
  }
}
