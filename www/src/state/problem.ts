import { signal } from "@preact/signals";

export interface Problem {
  title: string;
  /** What to do about it. */
  advice: string;
  /** The error's own words. */
  detail?: string;
  /** The failures that led to this one. */
  causes?: Problem[];
}

export const STORAGE_ADVICE = "Allow this site to store data, or start a new conversation.";

export const problem = signal<Problem | undefined>(undefined);

/** Runs `work`, and shows its failure under this title and advice. */
export async function attempt(about: Omit<Problem, "detail">, work: () => unknown): Promise<void> {
  problem.value = undefined;
  try {
    await work();
  } catch (error) {
    problem.value = { ...about, detail: (error as Error).message };
  }
}
