import { Activity, GraduationCap, KeyRound, ListChecks, Monitor, Moon, Signpost, Sun } from "lucide-react";
import { lazy, Suspense, useLayoutEffect, useState } from "react";
import type { ProjectView } from "../../src/server/views";
import { useApi } from "./api";
import { useCloseWarning } from "./drafts";
import { Lessons } from "./lessons";
import { Boundary, Empty, Loading } from "./parts/notices";
import { PLAN_DRAFT } from "./plans/file";
import { Plans } from "./plans/plans";
import { useRoute } from "./route";
import { Run } from "./run/run";
import { Runs } from "./runs/runs";
import { Start } from "./runs/start";

const EditFile = lazy(() => import("./plans/edit-file"));
const EditReview = lazy(() => import("./plans/edit-review"));

const SECTIONS = [
  { name: "Runs", path: "runs", Icon: Activity },
  { name: "Plans", path: "plans", Icon: ListChecks },
  { name: "Lessons", path: "lessons", Icon: GraduationCap },
];

export function App() {
  const { parts, params } = useRoute();
  const project = useApi<ProjectView>("/project");
  useCloseWarning(PLAN_DRAFT);
  const section = parts[0] === "start" ? "runs" : (parts[0] ?? "runs");
  return (
    <>
      <header className="bar">
        <a className="brand" href="#/" aria-label="Surefoot">
          <img src="/icon.svg" alt="" width="24" height="24" />
          <span>Surefoot</span>
        </a>
        <nav aria-label="Sections">
          {SECTIONS.map(({ name, path, Icon }) => (
            <a key={path} href={`#/${path}`} aria-current={section === path ? "page" : undefined}>
              <Icon size={16} /> {name}
            </a>
          ))}
        </nav>
        <span className="project">{project.data?.name}</span>
        <Theme />
      </header>
      <main>
        {project.error?.status === 401 ? (
          <Empty icon={KeyRound} title="This tab has no valid token">
            Open the address that <code>surefoot ui</code> printed. It holds a token that changes at every start.
          </Empty>
        ) : (
          <Boundary key={parts.join("/")}>
            <Suspense fallback={<Loading />}>{view(parts, params)}</Suspense>
          </Boundary>
        )}
      </main>
    </>
  );
}

function view([section = "runs", id, action, request]: string[], params: URLSearchParams) {
  if (section === "runs" && id === undefined) return <Runs params={params} />;
  if (section === "runs" && id && action === "review" && request) return <EditReview id={id} request={request} />;
  if (section === "runs" && id) return <Run id={id} params={params} />;
  if (section === "start") return <Start key={params.get("plan")} file={params.get("plan")} />;
  if (section === "plans" && id === "edit") return <EditFile path={params.get("path") ?? ""} />;
  if (section === "plans") return <Plans />;
  if (section === "lessons") return <Lessons />;
  return (
    <Empty icon={Signpost} title="There is no such page">
      Go back to the <a href="#/runs">list of runs</a>.
    </Empty>
  );
}

const THEMES = {
  system: { Icon: Monitor, next: "light" },
  light: { Icon: Sun, next: "dark" },
  dark: { Icon: Moon, next: "system" },
} as const;

function Theme() {
  const [theme, setTheme] = useState<keyof typeof THEMES>(() => {
    const kept = localStorage.getItem("surefoot.theme");
    return kept === "light" || kept === "dark" ? kept : "system";
  });
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
    localStorage.setItem("surefoot.theme", theme);
  }, [theme]);
  const { Icon, next } = THEMES[theme];
  const label = `Theme: ${theme}. Switch to ${next}`;
  return (
    <button type="button" className="quiet icon" title={label} aria-label={label} onClick={() => setTheme(next)}>
      <Icon size={16} />
    </button>
  );
}
