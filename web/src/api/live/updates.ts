import type { QueryKey } from "@tanstack/react-query";
import { queryClient, reread } from "../queries";
import type { Card, Entry, Me, Project, RecordUpdate, Runner, User } from "../types";
import {
  cards,
  EVERY_TICKET,
  inboxItems,
  projects,
  runners,
  sessions,
  tallies,
  transcriptOf,
  users,
} from "./records";
import type { Replica } from "./replica";

/** Applies one live update, which came while the page was watching the ticket `watched`. */
export function applyUpdate(update: RecordUpdate, watched: string | null): void {
  const detail = ["ticket", watched, "detail"];
  switch (update.kind) {
    case "user":
      if (changesOwnRole(update)) reread();
      // Someone new has used one up.
      if (!users.find(update.id)) reread(["invitations"]);
      apply(update, users, ["users"]);
      break;
    case "project":
      // With a playbook, its phases are columns.
      if (projects.find(update.id)?.playbook !== (update.value as Project | null)?.playbook)
        reread(["board", update.id]);
      apply(update, projects, ["projects"]);
      break;
    case "runner": {
      const [before, now] = [runners.find(update.id), update.value as Runner | null];
      // What a ticket waits for depends on whether its runner is online.
      if (before?.online !== now?.online) reread(detail);
      // Cards and requests offer only what the user may do on their runner.
      if (before && (before.usable !== now?.usable || before.removed !== now.removed)) {
        for (const offers of [["board"], ["inbox"], ["ticket"]]) reread(offers);
      }
      apply(update, runners, ["runners"]);
      break;
    }
    case "tally":
      apply(update, tallies, ["board", update.id]);
      break;
    case "card":
      if (update.id === watched && !isOnlyActivity(update)) reread(detail);
      if (!isOnlyActivity(update)) reread(["cards"]);
      apply(update, cards, ["board"]);
      break;
    case "inbox_item":
      reread(detail);
      apply(update, inboxItems, ["inbox"]);
      break;
    case "session":
      apply(update, sessions, detail);
      break;
    case "attempt":
      reread(detail);
      break;
    case "runs":
      reread(["ticket", watched, "runs"]);
      break;
    case "review":
      reread(["ticket", watched, "review", update.id]);
      break;
    case "moment":
      reread(["ticket", watched, "timeline"]);
      break;
    case "workflow":
      reread(["workflows"]);
      // Its stages are columns.
      reread(update.id.includes(".") ? ["board", update.id.split(".")[0]] : ["board"]);
      break;
    case "definition_files":
      reread(["workflows", "files"]);
      break;
    case "document":
      reread(["document", update.id]);
      reread(["documents"]);
      break;
    case "document_folder":
      reread(["document"]);
      reread(["documents"]);
      break;
    case "grid":
      reread(["grid", update.id]);
      break;
    case "pm":
    case "pm_deed":
    case "watching":
    case "note":
      reread([update.kind]);
      break;
    case "workflow_pulse":
      reread(["workflow run", update.id]);
      break;
    case "entry":
      applyEntry(
        update.value as Entry | null,
        watched === EVERY_TICKET ? ["ticket"] : ["ticket", watched, "entries"],
      );
      break;
    default:
      update.kind satisfies never;
  }
}

function changesOwnRole({ id, value }: RecordUpdate): boolean {
  const isOwn = queryClient.getQueryData<Me>(["me"])?.user.id === id;
  return isOwn && users.find(id)?.role !== (value as User | null)?.role;
}

/** What a working agent is doing changes often, and its session says that too. */
function isOnlyActivity({ id, value }: RecordUpdate): boolean {
  const [before, now] = [cards.find(id), value as Card | null];
  if (!before?.work || now?.work?.status !== "working") return false;
  if (now.version !== before.version + 1 || now.work.detail === before.work.detail) return false;
  const rest = (card: Card) =>
    JSON.stringify({ ...card, version: 0, work: { ...card.work, detail: "", cost_usd: 0 } });
  return rest(before) === rest(now);
}

function apply<T extends { version: number }>(
  { id, version, deleted, value }: RecordUpdate,
  replica: Replica<T>,
  source: QueryKey,
): void {
  if (deleted) replica.delete(id, version);
  else if (value) replica.put(value as unknown as T);
  else reread(source);
}

function applyEntry(entry: Entry | null, source: QueryKey): void {
  const transcript = entry && transcriptOf(entry.session);
  if (entry) transcript?.add([entry]);
  if (!transcript || transcript.hasGap || transcript.isOverfull) reread(source);
}
