import * as Drawer from "@radix-ui/react-dialog";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import { useLocation } from "wouter";
import { stayLive } from "@/api/live/socket";
import { queryClient, reread } from "@/api/queries";
import { useNewestInInbox } from "@/features/inbox/useInbox";
import { Arrivals } from "@/features/notifications/Arrivals";
import { lastProject, useProjects } from "@/features/projects/useProjects";
import { useRunners } from "@/features/runners/useRunners";
import { meQuery } from "@/features/team/useTeam";
import { openDialog, openNewTicket, ticketDialogsQuery } from "@/features/tickets/open";
import { ticketOf } from "@/lib/keys";
import { useStore } from "@/lib/store";
import { onReturn } from "@/lib/visibility";
import { DialogHost } from "@/ui/Dialog";
import { Unread } from "@/ui/feedback";
import { useShortcut } from "@/ui/keys";
import { navigationOpen, pageTitle } from "@/ui/PageHeader";
import { Toasts } from "@/ui/toasts";
import { useIsPhone } from "@/ui/useMedia";
import { Banners } from "./Banners";
import { Routes, subjectOf, ticketPageQuery } from "./routes";
import { Sidebar } from "./Sidebar";
import { useAppShortcuts } from "./shortcuts";
import { TabBar } from "./TabBar";

const PRELOAD_AFTER_MS = 1000;

export function Shell() {
  const [path] = useLocation();
  const { all } = useProjects();
  const isPhone = useIsPhone();
  const me = useQuery(meQuery);
  useRunners();
  const current = subjectOf(path).project;
  const project = all.find(({ key }) => key === (current ?? lastProject.get()));
  const projectKey = project?.key;

  useEffect(stayLive, []);
  useEffect(() => onReturn(() => reread()), []);
  useEffect(() => {
    if (projectKey) lastProject.set(projectKey);
  }, [projectKey]);
  useEffect(() => {
    const timer = setTimeout(() => {
      void queryClient.prefetchQuery(ticketDialogsQuery);
      void queryClient.prefetchQuery(ticketPageQuery);
    }, PRELOAD_AFTER_MS);
    return () => clearTimeout(timer);
  }, []);
  const mayAct = me.data && me.data.user.role !== "viewer";
  const addTicket = () => project && mayAct && openNewTicket({ project });
  useShortcut("c", addTicket, "New ticket");
  const addSession = () =>
    project && mayAct && openDialog((code) => <code.NewSessionDialog project={project} />);
  useShortcut("n", addSession, "New session, with no ticket");
  useAppShortcuts(projectKey);
  if (!me.data)
    return (
      <div className="flex h-dvh">
        <Unread what="Towline" read={me} />
      </div>
    );

  const sidebar = <Sidebar current={projectKey} />;
  return (
    <div className="flex h-dvh pr-[env(safe-area-inset-right)] pb-[env(safe-area-inset-bottom)] pl-[env(safe-area-inset-left)] max-md:bg-surface">
      {isPhone ? <NavigationDrawer>{sidebar}</NavigationDrawer> : sidebar}
      <main className="flex min-w-0 flex-1 flex-col overflow-hidden bg-surface md:my-2 md:mr-2 md:rounded-xl md:border md:shadow-card">
        <Banners />
        <Routes />
        {isPhone && !subjectOf(path).ticket && <TabBar project={projectKey} />}
      </main>
      <DialogHost />
      <Toasts />
      <TabTitle />
      <Arrivals ticket={ticketOf(subjectOf(path).ticket ?? "")} />
    </div>
  );
}

function NavigationDrawer({ children }: { children: ReactNode }) {
  return (
    <Drawer.Root open={useStore(navigationOpen)} onOpenChange={navigationOpen.set}>
      <Drawer.Overlay className="fixed inset-0 z-30 bg-scrim" />
      <Drawer.Content
        aria-describedby={undefined}
        onClick={(event) => (event.target as Element).closest("a") && navigationOpen.set(false)}
        className="fixed inset-y-0 left-0 z-30 flex border-r bg-canvas shadow-float outline-none"
      >
        <Drawer.Title className="sr-only">Navigation</Drawer.Title>
        {children}
      </Drawer.Content>
    </Drawer.Root>
  );
}

function TabTitle() {
  const { answerable, badge } = useNewestInInbox();
  const count = answerable.length;
  const page = useStore(pageTitle);
  useEffect(() => {
    navigator.setAppBadge?.(count).catch(() => {});
    document.title = `${badge ? `(${badge}) ` : ""}${page ? `${page} · ` : ""}Towline`;
    return () => {
      document.title = "Towline";
    };
  }, [count, badge, page]);
  return null;
}
