import { Redirect, Route, Switch } from "wouter";
import { token } from "@/api/client";
import { codeQuery, queryClient } from "@/api/queries";
import { boardQuery } from "@/features/board/useBoard";
import { prefetchChanges } from "@/features/changes/useChanges";
import { transcriptQuery } from "@/features/conversation/useTranscript";
import { inboxQuery } from "@/features/inbox/useInbox";
import { lastProject, projectOf, projectsQuery } from "@/features/projects/useProjects";
import { meQuery } from "@/features/team/useTeam";
import { ticketQuery } from "@/features/tickets/useTicket";
import { workflowId } from "@/features/workflows/addresses";
import { layoutQuery } from "@/features/workspace/useLayout";
import { BoardPage } from "@/pages/BoardPage";
import { HomePage } from "@/pages/HomePage";
import { InboxPage } from "@/pages/InboxPage";
import { NotFoundPage } from "@/pages/NotFoundPage";
import { LazyPage } from "@/ui/LazyPage";
import { documentPagesQuery, SCREENS, workflowPagesQuery } from "./screens";

export const ticketPageQuery = codeQuery("ticket page", () => import("@/pages/ticket/TicketPage"));
const usagePageQuery = codeQuery("usage page", () => import("@/pages/UsagePage"));
const settingsPageQuery = codeQuery("settings page", () => import("@/pages/settings/SettingsPage"));

/** The project and the ticket that an address is about. Keys may be in any letter case. */
export function subjectOf(path: string): { project?: string; ticket?: string } {
  const [, page, key] = path.toUpperCase().match(/^\/([PT])\/([\w@-]+)(?:\/|$)/) ?? [];
  if (!key) return {};
  // The PM's project has no board, and must not become the one that was open last.
  const project = projectOf(key) === "PM" ? undefined : projectOf(key);
  return page === "T" ? { project, ticket: key } : { project };
}

/** Asks for a page's data before React has drawn anything. */
export async function prefetch(path: string): Promise<void> {
  if (!token.get()) return;
  await Promise.all([queryClient.prefetchQuery(meQuery), ...prefetchesOf(path)]);
}

function prefetchesOf(path: string): Promise<void>[] {
  const { project, ticket } = subjectOf(path);
  if (ticket) return [prefetchTicket(ticket), queryClient.prefetchQuery(ticketPageQuery)];
  if (project) return [queryClient.prefetchQuery(boardQuery(project))];
  const projects = queryClient.prefetchQuery(projectsQuery);
  if (path === "/inbox") return [queryClient.prefetchQuery(inboxQuery)];
  // It leads to the board that was open last.
  if (path === "/" && lastProject.get())
    return [projects, ...prefetchesOf(`/p/${lastProject.get()}`)];
  // These pages ask for their own data once drawn, so their code loads while the rest is drawn.
  void SCREENS.find((screen) => screen.path === path)?.page.prefetch();
  return [];
}

async function prefetchTicket(key: string): Promise<void> {
  await queryClient.prefetchQuery(ticketQuery(key));
  const { session, attempt } = queryClient.getQueryData(ticketQuery(key).queryKey) ?? {};
  if (!attempt) return;
  prefetchChanges(attempt);
  await Promise.all([
    queryClient.prefetchQuery(layoutQuery(attempt.id)),
    session?.state.mode === "conversation" &&
      queryClient.prefetchQuery(transcriptQuery(session.id, key)),
  ]);
}

export function Routes() {
  return (
    <Switch>
      <Route path="/" component={HomePage} />
      <Route path="/inbox" component={InboxPage} />
      {SCREENS.map(({ path, page }) => (
        <Route key={path} path={path}>
          {page.element}
        </Route>
      ))}
      <Route path="/p/PM">
        <Redirect href="/pm" replace />
      </Route>
      <Route path="/p/:key">
        {({ key }) => <BoardPage key={key} projectKey={key.toUpperCase()} />}
      </Route>
      <Route path="/p/:key/usage">
        {({ key }) => (
          <LazyPage query={usagePageQuery}>
            {({ UsagePage }) => <UsagePage key={key} projectKey={key.toUpperCase()} />}
          </LazyPage>
        )}
      </Route>
      <Route path="/t/:key">
        {({ key }) => (
          <LazyPage query={ticketPageQuery}>
            {({ TicketPage }) => <TicketPage key={key} ticketKey={key.toUpperCase()} />}
          </LazyPage>
        )}
      </Route>
      <Route path="/workflows/:scope/:name/:tab?">
        {({ scope, name, tab }) => (
          <LazyPage query={workflowPagesQuery}>
            {({ WorkflowPage }) => (
              <WorkflowPage key={`${scope} ${name}`} id={workflowId(scope, name)} tab={tab} />
            )}
          </LazyPage>
        )}
      </Route>
      <Route path="/d/:key">
        {({ key }) => (
          <LazyPage query={documentPagesQuery}>
            {({ DocumentPage }) => <DocumentPage key={key} documentKey={key.toUpperCase()} />}
          </LazyPage>
        )}
      </Route>
      <Route path="/runs/:id">
        {({ id }) => (
          <LazyPage query={workflowPagesQuery}>
            {({ RunPage }) => <RunPage key={id} id={id} />}
          </LazyPage>
        )}
      </Route>
      <Route path="/settings/:tab?">
        {({ tab }) => (
          <LazyPage query={settingsPageQuery}>
            {({ SettingsPage }) => <SettingsPage tab={tab} />}
          </LazyPage>
        )}
      </Route>
      <Route>
        <NotFoundPage />
      </Route>
    </Switch>
  );
}
