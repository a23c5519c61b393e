import { useSyncExternalStore } from "react";
import { tasks } from "../tasks";

export function TaskList() {
  const all = useSyncExternalStore(tasks.subscribe, tasks.all);
  return (
    <section className="tasks" aria-label="Tasks">
      <h1>Tasks</h1>
      {all.length === 0 && <p className="hint">There are none. Ask the copilot to add one.</p>}
      {all.map(({ title, isDone }) => (
        <label key={title}>
          <input type="checkbox" checked={isDone} onChange={() => tasks.setDone(title, !isDone)} />
          <span>{title}</span>
        </label>
      ))}
    </section>
  );
}
