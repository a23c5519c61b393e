import { BookOpen, Clock, GitFork, MessageSquare, Route, Workflow, Wrench } from "lucide-preact";
import { VIEWS, view } from "../state/view";
import { Chat } from "./chat/chat";
import { Header } from "./header";
import { useIsWide } from "./hooks";
import { Memory } from "./memory/memory";
import { ProblemBanner } from "./problem-banner";
import { Routing } from "./routing/routing";
import { Timeline } from "./timeline/timeline";
import { Tools } from "./tools/tools";
import { Tree } from "./tree/tree";
import { LazyWorkflows } from "./workflows/lazy";

const ICONS = {
  Chat: MessageSquare,
  Tree: GitFork,
  Timeline: Clock,
  Routing: Route,
  Tools: Wrench,
  Memory: BookOpen,
  Workflows: Workflow,
};
const PANELS = { Tree, Timeline, Routing, Tools, Memory, Workflows: LazyWorkflows };

export function App() {
  const isWide = useIsWide();
  const shown = isWide && view.value === "Chat" ? "Tree" : view.value;
  const Panel = shown === "Chat" ? undefined : PANELS[shown];
  const fillsPage = shown === "Workflows";
  return (
    <>
      <Header />
      <main>
        <ProblemBanner />
        {((isWide && !fillsPage) || !Panel) && <Chat />}
        <nav class="views" aria-label="Views">
          {VIEWS.slice(isWide ? 1 : 0).map((name) => {
            const Icon = ICONS[name];
            return (
              <button
                key={name}
                type="button"
                aria-current={name === shown}
                onClick={() => (view.value = name)}
              >
                <Icon size={16} />
                {name}
              </button>
            );
          })}
        </nav>
        {Panel && (
          <section class={fillsPage ? "panel whole" : "panel"} aria-label={shown}>
            <Panel />
          </section>
        )}
      </main>
    </>
  );
}
