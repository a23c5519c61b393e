// The app's own state. It knows nothing of the copilot.

export interface Task {
  /** No two tasks have the same title. */
  title: string;
  isDone: boolean;
}

const KEY = "copilot.tasks";
const FIRST_TASKS: Task[] = [
  { title: "Book the venue", isDone: true },
  { title: "Send the invitations", isDone: false },
  { title: "Order the cake", isDone: false },
];

const listeners = new Set<() => void>();
let current = load();

export const tasks = {
  all: () => current,

  subscribe(listener: () => void): () => void {
    listeners.add(listener);
    return () => listeners.delete(listener);
  },

  add(title: string): void {
    if (current.some((task) => task.title === title)) throw new Error(`There is a task "${title}" already.`);
    save([...current, { title, isDone: false }]);
  },

  setDone(title: string, isDone: boolean): void {
    if (!current.some((task) => task.title === title)) throw new Error(`There is no task "${title}".`);
    save(current.map((task) => (task.title === title ? { title, isDone } : task)));
  },

  /** Returns the number of tasks that it deleted. */
  delete(titles: string[]): number {
    const before = current.length;
    save(current.filter(({ title }) => !titles.includes(title)));
    return before - current.length;
  },
};

function load(): Task[] {
  const saved = localStorage.getItem(KEY);
  return saved ? JSON.parse(saved) : FIRST_TASKS;
}

function save(next: Task[]): void {
  localStorage.setItem(KEY, JSON.stringify(next));
  show(next);
}

function show(next: Task[]): void {
  current = next;
  for (const listener of listeners) listener();
}

addEventListener("storage", ({ key }) => {
  if (key === KEY) show(load());
});
