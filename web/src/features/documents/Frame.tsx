import { useQuery } from "@tanstack/react-query";
import {
  Download,
  Ellipsis,
  FolderInput,
  History as HistoryIcon,
  Link2,
  MessageSquare,
  Pencil,
  Trash2,
  Unlink,
} from "lucide-react";
import { type ReactNode, useState } from "react";
import { answer, api, hasCode, withKey } from "@/api/client";
import { useProjects } from "@/features/projects/useProjects";
import { useMayAct } from "@/features/team/useTeam";
import { openDialog } from "@/features/tickets/open";
import { saveFile } from "@/lib/files";
import { Button, IconButton } from "@/ui/Button";
import { confirmFirst } from "@/ui/confirm";
import { showDialog } from "@/ui/Dialog";
import { Unread } from "@/ui/feedback";
import { LazyPage } from "@/ui/LazyPage";
import { Menu, MenuGroup, MenuItem } from "@/ui/Menu";
import { Picker } from "@/ui/Picker";
import { showFailure } from "@/ui/toasts";
import { type Beginning, Comments } from "./Comments";
import { RenameDialog } from "./dialogs";
import { History } from "./History";
import { KINDS } from "./kinds";
import { Notices } from "./Notices";
import { changeDocument, type Document, documentQuery, threadsQuery } from "./queries";

interface Props {
  documentKey: string;
  /** Draws the bar above it, with the tools that every kind has. */
  header: (document: Document | undefined, tools: ReactNode) => ReactNode;
}

/** A document of any kind, with its comments, on its own page or beside a conversation. */
export function Frame({ documentKey, header }: Props) {
  const read = useQuery(documentQuery(documentKey));
  const threads = useQuery(threadsQuery(documentKey)).data;
  const [showsComments, showComments] = useState(false);
  const [chosen, choose] = useState<number | null>(null);
  const [beginning, begin] = useState<Beginning | null>(null);
  const document = hasCode(read.error, "not_found") ? undefined : read.data;
  if (!document) {
    return (
      <>
        {header(undefined, null)}
        <Unread what={documentKey} read={read} />
      </>
    );
  }
  const tools = (
    <div className="flex shrink-0 items-center gap-0.5">
      <Button
        variant="ghost"
        icon={MessageSquare}
        aria-label="Comments"
        title="Comments"
        aria-expanded={showsComments}
        className="px-2!"
        onClick={() => showComments(!showsComments)}
      >
        {document.open_threads || null}
      </Button>
      <IconButton
        label="Versions"
        icon={HistoryIcon}
        onClick={() => showDialog(<History document={document} />)}
      />
      <More document={document} />
    </div>
  );
  return (
    <>
      {header(document, tools)}
      <Notices document={document} />
      <div className="@container flex min-h-0 flex-1">
        <div className="flex min-w-0 flex-1 flex-col @3xl:flex-row">
          <div className="@container flex min-h-0 min-w-0 flex-1 flex-col">
            <LazyPage query={KINDS[document.type].code}>
              {({ Body }) => (
                <Body
                  {...{ document, threads, chosen }}
                  onChoose={(thread) => {
                    choose(thread);
                    showComments(true);
                  }}
                  onShowVersion={(first) => showDialog(<History {...{ document, first }} />)}
                  onComment={(anchor) => {
                    begin({ anchor });
                    showComments(true);
                  }}
                />
              )}
            </LazyPage>
          </div>
          {showsComments && (
            <Comments
              {...{ document, chosen, beginning }}
              threads={threads?.threads ?? []}
              onBegin={begin}
              onChoose={choose}
              onClose={() => {
                showComments(false);
                choose(null);
                begin(null);
              }}
            />
          )}
        </div>
      </div>
    </>
  );
}

function More({ document }: { document: Document }) {
  const { key, actions, links } = document;
  const mayLink = useMayAct() && !document.deleted;
  const others = useProjects().all.filter(
    (one) => one.key !== document.project && !links.includes(one.key),
  );
  const change = (body: Parameters<typeof changeDocument>[1]) =>
    changeDocument(key, body).catch(showFailure);
  const download = () =>
    answer(api.GET("/api/documents/{key}/file", withKey(key))).then(
      ({ name, data }) => saveFile(name, [Uint8Array.from(atob(data), (b) => b.charCodeAt(0))]),
      showFailure,
    );
  const linkTicket = () =>
    openDialog((code, close) => (
      <code.TicketPicker
        label="Link a ticket"
        without={links}
        onPick={(ticket) => change({ link: [ticket.key] })}
        onClose={close}
      />
    ));
  const linkProject = () => {
    const options = others.map(({ key: id, name }) => ({
      id,
      name,
      pick: () => change({ link: [id] }),
    }));
    showDialog(<Picker label="Share with" options={options} onClose={() => showDialog(null)} />);
  };
  const remove = () =>
    confirmFirst({
      title: `Delete ${document.title}?`,
      description: `${document.standing.location ? "Its file is deleted too. " : ""}You can bring it back from the deleted documents.`,
      verb: "Delete",
      run: () => changeDocument(key, { deleted: true }),
    });
  return (
    <Menu trigger={<IconButton label={`More for ${key}`} icon={Ellipsis} />}>
      <MenuGroup>
        {actions.includes("rename") && (
          <MenuItem
            icon={<Pencil />}
            onSelect={() => showDialog(<RenameDialog document={document} />)}
          >
            Rename
          </MenuItem>
        )}
        <MenuItem icon={<Download />} onSelect={download}>
          Download
        </MenuItem>
      </MenuGroup>
      {mayLink && (
        <MenuGroup>
          <MenuItem icon={<Link2 />} onSelect={linkTicket}>
            Link a ticket
          </MenuItem>
          {others.length > 0 && (
            <MenuItem icon={<FolderInput />} onSelect={linkProject}>
              Share with a project
            </MenuItem>
          )}
          {links.map((link) => (
            <MenuItem key={link} icon={<Unlink />} onSelect={() => change({ unlink: [link] })}>
              Unlink {link}
            </MenuItem>
          ))}
        </MenuGroup>
      )}
      {actions.includes("delete") && (
        <MenuGroup>
          <MenuItem danger icon={<Trash2 />} onSelect={remove}>
            Delete
          </MenuItem>
        </MenuGroup>
      )}
    </Menu>
  );
}
