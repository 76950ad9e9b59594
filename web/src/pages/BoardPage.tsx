import { useQuery } from "@tanstack/react-query";
import {
  ChartColumn,
  Download,
  Ellipsis,
  Plus,
  SearchX,
  Settings2,
  Trash2,
  Upload,
} from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { Link } from "wouter";
import { hasCode } from "@/api/client";
import { codeQuery } from "@/api/queries";
import type { Project, Tally } from "@/api/types";
import { AutomationMenu } from "@/features/board/AutomationMenu";
import {
  type Address,
  changeAddress,
  clearFilter,
  isNarrowed,
  useAddress,
} from "@/features/board/address";
import { Lanes, LaneTabs, type LayoutProps } from "@/features/board/Lanes";
import { selection } from "@/features/board/selection";
import { Toolbar } from "@/features/board/Toolbar";
import { useBoard } from "@/features/board/useBoard";
import { useColumns } from "@/features/board/useColumns";
import { useFlowLanes } from "@/features/board/useFlowLanes";
import { hasRepository, useProject } from "@/features/projects/useProjects";
import { draftOf, useMayAct } from "@/features/team/useTeam";
import { openDialog, openNewTicket, ticketDialogsQuery } from "@/features/tickets/open";
import { useStore } from "@/lib/store";
import { Button, buttonClass, IconButton } from "@/ui/Button";
import { Empty, Unread } from "@/ui/feedback";
import { Kbd } from "@/ui/keys";
import { LazyPage } from "@/ui/LazyPage";
import { Menu, MenuItem } from "@/ui/Menu";
import { PageHeader } from "@/ui/PageHeader";
import { useIsPhone } from "@/ui/useMedia";
import { NotFoundPage } from "./NotFoundPage";

const AFTER_PAINT_MS = 50;

const extrasQuery = codeQuery("board extras", () => import("@/features/board/extras"));

const openImport = (project: Project) =>
  openDialog((code) => <code.ImportDialog project={project} />);

export function BoardPage({ projectKey }: { projectKey: string }) {
  const { read, counts } = useBoard(projectKey);
  const project = useProject(projectKey);
  const address = useAddress(projectKey);

  if (hasCode(read.error, "not_found")) return <NotFoundPage what={`project ${projectKey}`} />;
  if (!read.data || !project || !counts) {
    return (
      <>
        <PageHeader title={project?.name ?? projectKey} />
        <Unread what="the board" read={read} />
      </>
    );
  }
  return (
    <>
      <PageHeader title={project.name} actions={<Actions project={project} address={address} />} />
      <Toolbar project={projectKey} address={address} />
      <Tickets project={project} counts={counts} address={address} />
    </>
  );
}

interface Props {
  project: Project;
  address: Address;
}

function Actions({ project, address: { filter } }: Props) {
  const mayAct = useMayAct();
  const more = (
    <Menu trigger={<IconButton label="Import, export and more" icon={Ellipsis} />}>
      {mayAct && (
        <MenuItem icon={<Upload />} onSelect={() => openImport(project)}>
          Import tickets
        </MenuItem>
      )}
      <MenuItem
        icon={<Download />}
        onSelect={() =>
          openDialog((code) => <code.ExportDialog project={project} filter={filter} />)
        }
      >
        Export tickets
      </MenuItem>
      <MenuItem icon={<Trash2 />} onSelect={() => changeAddress({ shelf: "deleted" })}>
        Deleted tickets
      </MenuItem>
    </Menu>
  );
  if (!mayAct) return more;
  return (
    <>
      <div className="flex md:gap-1">
        {hasRepository(project) && <AutomationMenu project={project} />}
        <Link
          href={`/p/${project.key}/usage`}
          aria-label="Usage"
          title="Usage"
          className={buttonClass({ variant: "ghost", square: true })}
        >
          <ChartColumn />
        </Link>
        <IconButton
          label="Project settings"
          icon={Settings2}
          onClick={() => openDialog((code) => <code.SettingsDialog project={project} />)}
        />
        {more}
      </div>
      <Button
        variant="primary"
        icon={Plus}
        aria-keyshortcuts="c"
        onClick={() => openNewTicket({ project })}
      >
        <span className="max-sm:sr-only">New ticket</span> <Kbd>C</Kbd>
      </Button>
    </>
  );
}

function Tickets({ project, counts, address }: Props & { counts: Tally["counts"] }) {
  const { view, order, filter } = address;
  const { read, columns: whole } = useColumns(project, counts, address);
  const columns = useFlowLanes(project.key, whole, view === "board");
  const [mayAct, isPhone] = [useMayAct(), useIsPhone()];
  const isSelecting = useStore(selection).size > 0;
  const isDrawn = useIsDrawn();
  const extras = useQuery({ ...extrasQuery, enabled: isDrawn }).data;
  useQuery({ ...ticketDialogsQuery, enabled: isDrawn });
  usePastedList(project, mayAct);

  if (view === "graph") {
    return (
      <LazyPage query={extrasQuery}>
        {({ Graph }) => <Graph project={project} filter={filter} />}
      </LazyPage>
    );
  }
  if (!columns) return <Unread what="the tickets" read={read} />;
  const isEmpty = columns.every(({ count }) => count === 0);
  const given = { labels: filter.label, parent: filter.parent ?? null };
  const layout: LayoutProps = {
    columns,
    explains: !isNarrowed(filter) && hasRepository(project),
    onCreate:
      mayAct && !filter.shelf ? (stage) => openNewTicket({ project, stage, given }) : undefined,
  };
  const Board = isPhone ? LaneTabs : Lanes;
  return (
    <div
      data-selecting={isSelecting || undefined}
      className="relative flex min-h-0 flex-1 flex-col"
    >
      {isEmpty && isNarrowed(filter) ? (
        <Empty
          icon={SearchX}
          title={filter.shelf ? "No deleted ticket matches" : "No ticket matches"}
          action={<Button onClick={() => clearFilter(filter)}>Show all tickets</Button>}
        />
      ) : view === "board" ? (
        <Board key={JSON.stringify(isPhone && !read.isPlaceholderData && filter)} {...layout} />
      ) : isEmpty ? (
        <Empty
          icon={Plus}
          title="No tickets yet"
          action={
            mayAct && (
              <Button icon={Upload} onClick={() => openImport(project)}>
                Import tickets
              </Button>
            )
          }
        >
          {mayAct && "Write one, paste a list, or bring them from Jira, Linear or GitHub."}
        </Empty>
      ) : (
        <LazyPage query={extrasQuery}>{({ TicketList }) => <TicketList {...layout} />}</LazyPage>
      )}
      {extras && (
        <extras.BoardTools
          columns={columns}
          isList={view === "list"}
          isRanked={order === "rank"}
          mayAct={mayAct}
        />
      )}
    </div>
  );
}

/** True from just after the first paint, so that what it loads does not hold up the cards. */
function useIsDrawn(): boolean {
  const [isDrawn, setDrawn] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => requestAnimationFrame(() => setDrawn(true)), AFTER_PAINT_MS);
    return () => clearTimeout(timer);
  }, []);
  return isDrawn;
}

function usePastedList(project: Project, isWanted: boolean): void {
  const onPaste = useEffectEvent((event: ClipboardEvent) => {
    const text = event.clipboardData?.getData("text/plain");
    const isInField = document.activeElement?.closest("input, textarea, [role=dialog]");
    if (!isWanted || isInField || !text?.trim()) return;
    event.preventDefault();
    draftOf(`${project.key}.list`).set(text);
    openImport(project);
  });
  useEffect(() => {
    const listener = (event: ClipboardEvent) => onPaste(event);
    document.addEventListener("paste", listener);
    return () => document.removeEventListener("paste", listener);
  }, []);
}
