// Says at the start of a run what it will install, where, and how long that takes.

import { say } from "./status.mjs";

/** A fallback that adds less than this is not worth a figure of its own. */
const NOTABLE_SECONDS = 45;

export function announce(requirements) {
  const plan = describePlan(requirements);
  if (plan) say(`${plan}\n`);
}

/** Undefined if there is nothing to install. A requirement that `isRoutine` is listed, but is no reason for a plan. */
export function describePlan(requirements) {
  const steps = uniqueByName(requirements)
    .filter((requirement) => !requirement.isMet)
    .map((requirement) => ({ ...requirement, sources: requirement.sources.filter((it) => !it.obstacle) }))
    .filter(({ sources }) => sources.length > 0);
  if (steps.every((step) => step.isRoutine)) return undefined;

  const seconds = steps.reduce((sum, { sources }) => sum + sources[0].seconds, 0);
  const lines = [
    `Setting up takes ${duration(seconds)} on two cores and a fast connection. Later runs skip it.`,
  ];
  for (const destination of new Set(steps.map(destinationOf))) {
    const stepsThere = steps.filter((step) => destinationOf(step) === destination);
    lines.push(`Into ${destination}:`, ...stepsThere.map(describeStep));
  }
  return lines.join("\n");
}

function uniqueByName(requirements) {
  const byName = new Map(requirements.map((requirement) => [requirement.name, requirement]));
  return [...byName.values()];
}

function destinationOf(step) {
  return step.sources[0].destination;
}

function describeStep({ name, sources: [first, ...fallbacks] }) {
  const origins = [first.origin, ...fallbacks.map(describeFallback)];
  return `  ${name} ${origins.join(", else ")}`;
}

function describeFallback({ origin, seconds }) {
  return seconds < NOTABLE_SECONDS ? origin : `${origin} (${duration(seconds)} more)`;
}

function duration(seconds) {
  if (seconds < NOTABLE_SECONDS) return "less than a minute";
  const minutes = Math.round(seconds / 60);
  return minutes === 1 ? "about a minute" : `about ${minutes} minutes`;
}
