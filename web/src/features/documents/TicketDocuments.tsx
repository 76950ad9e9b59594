import { useQuery } from "@tanstack/react-query";
import { FileText, Link2, X } from "lucide-react";
import { use } from "react";
import { navigate } from "wouter/use-browser-location";
import type { Ticket } from "@/api/types";
import { Group, REMOVER, Row, TARGET } from "@/features/tickets/groups";
import { byName, plural } from "@/lib/format";
import { ticketOf } from "@/lib/keys";
import { Button, IconButton } from "@/ui/Button";
import { Menu, MenuItem } from "@/ui/Menu";
import { showFailure } from "@/ui/toasts";
import { OpenBeside } from "./beside";
import { KIND_NAMES, KINDS } from "./kinds";
import { openDocumentDialog } from "./open";
import { changeDocument, documentHref, ticketDocumentsQuery } from "./queries";

const useOpen = () => use(OpenBeside) ?? ((key: string) => navigate(documentHref(key)));

export function TicketDocuments({ ticket, mayEdit }: { ticket: Ticket; mayEdit: boolean }) {
  const documents = useQuery(ticketDocumentsQuery(ticketOf(ticket.key))).data ?? [];
  const open = useOpen();
  return (
    <Group name="Documents">
      {documents
        .toSorted((a, b) => byName(a.title, b.title))
        .map(({ key, title, type, open_threads }) => {
          const Icon = KINDS[type].icon;
          const unlink = () => changeDocument(key, { unlink: [ticketOf(ticket.key)] });
          return (
            <Row key={key}>
              <button type="button" className={TARGET} onClick={() => open(key)}>
                <Icon className="text-faint" /> <span className="truncate">{title}</span>{" "}
                <span className="shrink-0 text-faint text-xs">
                  {open_threads ? plural(open_threads, "open thread") : key}
                </span>
              </button>
              {mayEdit && (
                <IconButton
                  small
                  label={`Unlink ${title}`}
                  icon={X}
                  className={REMOVER}
                  onClick={() => unlink().catch(showFailure)}
                />
              )}
            </Row>
          );
        })}
    </Group>
  );
}

export function AddDocument({ ticket: { key, project } }: { ticket: Ticket }) {
  const [open, ticket] = [useOpen(), ticketOf(key)];
  const pick = () =>
    openDocumentDialog(({ DocumentPicker }, close) => (
      <DocumentPicker
        project={project}
        onClose={close}
        onPick={(one) => changeDocument(one, { link: [ticket] }).catch(showFailure)}
      />
    ));
  return (
    <Menu
      align="start"
      trigger={
        <Button small variant="ghost" icon={FileText}>
          Add a document
        </Button>
      }
    >
      {KIND_NAMES.map((type) => {
        const { icon: Icon, name } = KINDS[type];
        const make = () =>
          openDocumentDialog(({ NewDocumentDialog }) => (
            <NewDocumentDialog project={project} type={type} links={[ticket]} onMade={open} />
          ));
        return (
          <MenuItem key={type} icon={<Icon />} onSelect={make}>
            A new {name}
          </MenuItem>
        );
      })}
      <MenuItem icon={<Link2 />} onSelect={pick}>
        An existing document
      </MenuItem>
    </Menu>
  );
}
