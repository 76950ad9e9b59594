import { usePrefetchQuery } from "@tanstack/react-query";
import { X } from "lucide-react";
import { type ReactNode, useCallback, useEffect, useEffectEvent, useState } from "react";
import { flushSync } from "react-dom";
import { useSearchParams } from "wouter";
import type { Attempt, Session, Ticket } from "@/api/types";
import { AttemptActions } from "@/features/attempts/AttemptActions";
import { AttemptStrip } from "@/features/attempts/AttemptStrip";
import { ChangesView } from "@/features/changes/ChangesView";
import { useChanges } from "@/features/changes/useChanges";
import { Composer } from "@/features/conversation/Composer";
import { Conversation } from "@/features/conversation/Conversation";
import { transcriptQuery } from "@/features/conversation/useTranscript";
import { OpenBeside } from "@/features/documents/beside";
import { DocumentTab } from "@/features/documents/open";
import { useBeside } from "@/features/documents/useBeside";
import { FIND_A_FILE, FileBrowser } from "@/features/files/FileBrowser";
import { FileView } from "@/features/files/FileView";
import { Linking } from "@/features/files/links";
import { type Place, splitPath } from "@/features/files/paths";
import { Requests } from "@/features/inbox/Requests";
import { PmHeader } from "@/features/pm/PmHeader";
import { PM_TABS } from "@/features/pm/tabs";
import { isPm } from "@/features/pm/usePm";
import { PullLine } from "@/features/pulls/PullLine";
import { useRunner } from "@/features/runners/useRunners";
import { RunsPanel } from "@/features/runs/RunsPanel";
import { useMe } from "@/features/team/useTeam";
import { NewShell, SidePanel, useNewShell, useSides } from "@/features/terminal/sides";
import { Terminal } from "@/features/terminal/Terminal";
import { Details } from "@/features/tickets/Details";
import { HoldLine } from "@/features/tickets/HoldLine";
import { Timeline } from "@/features/tickets/Timeline";
import { Title } from "@/features/tickets/Title";
import { FlowLine } from "@/features/workflows/FlowLine";
import { TicketRuns } from "@/features/workflows/runs/TicketRuns";
import {
  documentIn,
  documentTab,
  fileTab,
  pathIn,
  type Standing,
  sideTab,
  useArrangement,
} from "@/features/workspace/arrangement";
import { paneOf } from "@/features/workspace/layout";
import { Panes, type Tab } from "@/features/workspace/Panes";
import { OpenInEditor, useEditorShortcut } from "@/features/worktrees/OpenInEditor";
import { ticketOf } from "@/lib/keys";
import { IconButton } from "@/ui/Button";
import { Loading } from "@/ui/feedback";
import { useShortcut } from "@/ui/keys";
import { useFitsTwoPanes } from "@/ui/useMedia";
import { TicketHeader, TicketState } from "./TicketHeader";

interface Props {
  ticket: Ticket;
  attempt: Attempt;
  session: Session;
}

const Sheet = ({ children }: { children: ReactNode }) => (
  <div className="flex flex-1 flex-col overflow-y-auto p-4.5">{children}</div>
);

function standingOf({ key }: Ticket, { in_checkout, joins }: Attempt, isOthers: boolean): Standing {
  // A PM's tabs show the reader's own actions, watches and journal.
  if (isPm(key)) return [[], isOthers ? ["timeline"] : ["actions", "watches", "journal"]];
  return [["description", "timeline"], in_checkout || joins ? ["files"] : ["changes", "files"]];
}

export function Workspace({ ticket, attempt, session }: Props) {
  // The panes wait for the layout, and the conversation need not wait with them.
  usePrefetchQuery(transcriptQuery(session.id, ticket.key));
  const changes = useChanges(attempt);
  const split = useFitsTwoPanes();
  const sides = useSides(ticket);
  const [owner, me] = [useRunner(attempt.runner)?.owner, useMe().user.id];
  const fixed = standingOf(ticket, attempt, !!owner && owner !== me);
  const tabs = useArrangement(attempt, session, sides, fixed);
  const [sought, setSought] = useState<Place | null>(null);
  const openFile = useCallback(
    (place: Place) => {
      setSought(place);
      tabs.open(fileTab(place.path));
    },
    [tabs.open],
  );
  useFileInAddress(tabs.isPending ? null : openFile);
  const openDocument = useCallback((key: string) => tabs.open(documentTab(key)), [tabs.open]);
  const titleOf = useBeside(ticketOf(ticket.key), tabs.isPending ? null : openDocument);

  const shell = useNewShell(attempt);
  const findAFile = () => {
    flushSync(() => tabs.show("files"));
    document.querySelector<HTMLInputElement>(`input[aria-label="${FIND_A_FILE}"]`)?.select();
  };
  const openShell = () =>
    shell.open?.((id) => tabs.openSide(id, paneOf(tabs.layout, tabs.layout.current)));
  useShortcut("`", openShell, "Open a shell");
  useShortcut("t", findAFile, FIND_A_FILE);
  useEditorShortcut(attempt);

  const standing: Record<string, Tab> = {
    ...PM_TABS,
    agent: {
      name: "Agent",
      rank: -2,
      lasting: true,
      content:
        session.state.mode === "terminal" ? (
          <Terminal session={session} runner={attempt.runner} />
        ) : (
          <Conversation attempt={attempt} session={session} stalled={!!ticket.waiting_for} />
        ),
    },
    changes: {
      name: "Changes",
      rank: -1,
      count: attempt.stat.files || undefined,
      lasting: true,
      content: <ChangesView attemptId={attempt.id} />,
    },
    files: {
      name: "Files",
      lasting: true,
      content: <FileBrowser attempt={attempt} onOpen={(path) => openFile({ path })} />,
    },
    description: {
      name: "Description",
      rank: 1,
      content: (
        <Sheet>
          <Details ticket={ticket} />
        </Sheet>
      ),
    },
    timeline: {
      name: "Timeline",
      rank: 1,
      content: (
        <Sheet>
          <TicketRuns ticket={ticket.key} />
          <Timeline ticketKey={ticket.key} />
        </Sheet>
      ),
    },
  };
  const tabOf = (id: string): Tab => {
    const side = sides.find((one) => sideTab(one.id) === id);
    if (side) return { name: side.title, content: <SidePanel attempt={attempt} side={side} /> };
    const [key, close] = [documentIn(id), () => tabs.close(id)];
    if (key) {
      const content = <DocumentTab documentKey={key} onClose={close} />;
      return { name: titleOf(key), content, close, lasting: true };
    }
    const path = pathIn(id);
    if (path === null) return standing[id] as Tab;
    const place = sought?.path === path ? sought : { path };
    const { name } = splitPath(path);
    const content = (
      <FileView attempt={attempt} {...place}>
        <OpenInEditor small attempt={attempt} file={place} />
        <IconButton small label={`Close ${name}`} icon={X} onClick={close} />
      </FileView>
    );
    return { name, content, close };
  };

  const heading = (
    <>
      <TicketHeader ticket={ticket}>
        <AttemptActions ticket={ticket} attempt={attempt} changes={changes.reading} />
        <OpenInEditor attempt={attempt} />
      </TicketHeader>
      <div className="flex shrink-0 flex-col gap-1 border-b px-4.5 pt-2.5 pb-3">
        <Title ticket={ticket} />
        <AttemptStrip attempt={attempt} attempts={ticket.attempts} session={session}>
          <TicketState ticket={ticket} silent={!!session.state.silent_since} />
        </AttemptStrip>
        {attempt.flow && <FlowLine ticketKey={ticket.key} flow={attempt.flow} />}
        {attempt.pull && <PullLine ticketKey={ticket.key} pull={attempt.pull} />}
        <HoldLine ticket={ticket} />
      </div>
      <RunsPanel attempt={attempt} onOpen={tabs.openSide} />
    </>
  );
  return (
    <Linking attempt={attempt} onOpen={openFile}>
      {isPm(ticket.key) ? <PmHeader ticket={ticket} attempt={attempt} /> : heading}
      {tabs.isPending ? (
        <Loading />
      ) : (
        <OpenBeside value={openDocument}>
          <Panes
            layout={tabs.layout}
            split={split}
            tabOf={tabOf}
            onChange={tabs.change}
            onReset={tabs.reset}
            tools={(pane) =>
              pane.tabs.includes("agent") && (
                <NewShell shell={shell} onOpen={(id) => tabs.openSide(id)} />
              )
            }
            footer={(pane) =>
              pane.tabs.includes("agent") && (
                <>
                  <Requests
                    ticket={ticket}
                    showsConflicts={pane.shown === "changes" && !!changes.reading?.unfinished}
                  />
                  {pane.shown === "agent" && (
                    <Composer ticket={ticket} attempt={attempt} session={session} />
                  )}
                </>
              )
            }
          />
        </OpenBeside>
      )}
    </Linking>
  );
}

/** Opens the file that `?file=PATH&line=N` names, once there is a way to. */
function useFileInAddress(open: ((place: Place) => void) | null): void {
  const [query, setQuery] = useSearchParams();
  const path = open && query.get("file");
  const follow = useEffectEvent((path: string) => {
    open?.({ path, line: Number(query.get("line")) || undefined });
    setQuery(
      [...query].filter(([name]) => name !== "file" && name !== "line"),
      { replace: true },
    );
  });
  useEffect(() => {
    if (path) follow(path);
  }, [path]);
}
