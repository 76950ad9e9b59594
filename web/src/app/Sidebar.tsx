import clsx from "clsx";
import { Inbox, Plus, Search, Settings } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { Link, useLocation } from "wouter";
import type { Project } from "@/api/types";
import { lookOfWork, StatusIcon, statusName } from "@/features/attempts/status";
import { useBoard, useColumn } from "@/features/board/useBoard";
import { blocksAnAgent, useNewestInInbox } from "@/features/inbox/useInbox";
import { AddProjectDialog } from "@/features/projects/AddProject";
import { ProjectMark } from "@/features/projects/ProjectMark";
import { useProjects } from "@/features/projects/useProjects";
import { RunnerStatus } from "@/features/runners/RunnerStatus";
import { useRunners, useRunnersOf } from "@/features/runners/useRunners";
import { useSessions } from "@/features/sessions/useSessions";
import { useMe } from "@/features/team/useTeam";
import { openDialog } from "@/features/tickets/open";
import { StageIcon } from "@/features/tickets/stages";
import { Avatar } from "@/ui/Avatar";
import { IconButton } from "@/ui/Button";
import { showDialog } from "@/ui/Dialog";
import { Logo } from "@/ui/Logo";
import { navigationOpen } from "@/ui/PageHeader";
import { SCREENS } from "./screens";
import { openPalette } from "./shortcuts";
import { ThemeMenu } from "./theme";

const MOST_IN_FLIGHT = 30;
const ROW = "flex h-7.5 items-center gap-2 rounded-md px-2 -outline-offset-2 max-md:h-10";

function NavLink({ href, title, children }: { href: string; title?: string; children: ReactNode }) {
  const path = useLocation()[0]
    .toLowerCase()
    .replace(/^\/t\/pm-.*/, "/pm");
  const here = `${path}/`.startsWith(`${href}/`.toLowerCase());
  return (
    <Link
      href={href}
      title={title}
      aria-current={here ? "page" : undefined}
      className={clsx(
        ROW,
        here ? "bg-active font-medium" : "text-muted hover:bg-hover hover:text-ink",
      )}
    >
      {children}
    </Link>
  );
}

/** `current` is the project whose tickets in flight are listed. */
export function Sidebar({ current }: { current: string | undefined }) {
  const { all } = useProjects();
  const { user } = useMe();
  const { answerable, badge } = useNewestInInbox();
  const blocking = answerable.some(blocksAnAgent);
  const open = useRef<HTMLLIElement>(null);
  useEffect(() => {
    // Its own row, and not the tickets below that, which may be more than fit.
    if (current && all.length > 1)
      open.current?.firstElementChild?.scrollIntoView({ block: "nearest" });
  }, [current, all.length]);
  const addProject = () => {
    navigationOpen.set(false);
    showDialog(<AddProjectDialog />);
  };
  return (
    <nav aria-label="Main" className="flex w-72 shrink-0 flex-col p-2 md:w-56">
      <div className="flex h-12 shrink-0 items-center gap-2 pl-2 font-semibold text-md tracking-tight">
        <Logo size={20} /> <span className="flex-1">Towline</span>
        <IconButton small label="Search and commands" icon={Search} onClick={openPalette} />
      </div>
      <NavLink href="/inbox">
        <Inbox className="mx-0.5" />
        <span className="flex-1">Inbox</span>{" "}
        {badge && (
          <span
            className={clsx(
              "min-w-4.5 rounded-full px-1.5 text-center font-semibold text-2xs tabular-nums leading-4.5",
              blocking ? "bg-signal text-on-signal" : "bg-active text-ink",
            )}
          >
            {badge}
          </span>
        )}
      </NavLink>
      {SCREENS.map(({ path, link, notForViewers }) => {
        if (!link || (notForViewers && user.role === "viewer")) return null;
        const [name, Icon] = link;
        return (
          <NavLink key={path} href={path}>
            <Icon className="mx-0.5" /> {name}
          </NavLink>
        );
      })}
      <div className="mt-4 mb-0.5 flex min-h-6 items-center justify-between pl-2.5">
        <h2 className="font-medium text-faint text-xs">Projects</h2>
        {user.role !== "viewer" && (
          <IconButton small label="Add a project" icon={Plus} onClick={addProject} />
        )}
      </div>
      <ul className="flex flex-1 scroll-pb-24 flex-col gap-px overflow-y-auto">
        {all.map((project) => (
          <li key={project.key} ref={project.key === current ? open : undefined}>
            <NavLink href={`/p/${project.key}`}>
              <ProjectMark projectKey={project.key} />
              <span className="truncate">{project.name}</span>
            </NavLink>
            {project.key === current && <InFlight project={project} />}
          </li>
        ))}
      </ul>
      <RunnerStatus />
      <div className="grid grid-cols-[minmax(0,1fr)_auto] items-center gap-0.5">
        <NavLink href="/settings" title="Settings">
          <Avatar small name={user.name} />
          <span className="flex-1 truncate">{user.name}</span>
          <Settings role="img" aria-hidden={false} aria-label="Settings" />
        </NavLink>
        <ThemeMenu />
      </div>
    </nav>
  );
}

function InFlight({ project }: { project: Project }) {
  useBoard(project.key);
  const tickets = useColumn(project.key, "in_progress").cards.slice(0, MOST_IN_FLIGHT);
  const cards = [...tickets, ...useSessions(project.key)];
  const mayStart = useRunnersOf(project)?.some((runner) => runner.usable);
  const addSession = () => {
    navigationOpen.set(false);
    openDialog((code) => <code.NewSessionDialog project={project} />);
  };
  const runners = useRunners();
  const isAway = (runner: string) => runners?.every(({ id, online }) => id !== runner || !online);
  if (cards.length === 0 && !mayStart) return null;
  return (
    <ul aria-label="In flight" className="mt-px mb-1.5 ml-4 flex flex-col gap-px border-l pl-1">
      {cards.map(({ key, title, work }) => (
        <li key={key}>
          <NavLink
            href={`/t/${key}`}
            title={`${key} ${title}${work ? ` · ${statusName(lookOfWork(work))}` : ""}`}
          >
            {work ? (
              <StatusIcon status={lookOfWork(work)} stalled={isAway(work.runner)} />
            ) : (
              <StageIcon stage="in_progress" />
            )}
            <span className="truncate">{title}</span>
          </NavLink>
        </li>
      ))}
      {mayStart && (
        <li>
          <button
            type="button"
            className={clsx(ROW, "w-full text-faint hover:bg-hover hover:text-ink")}
            onClick={addSession}
          >
            <Plus /> New session
          </button>
        </li>
      )}
    </ul>
  );
}
