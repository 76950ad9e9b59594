import { useMutation, useQuery } from "@tanstack/react-query";
import { DatabaseBackup, Download } from "lucide-react";
import { useState } from "react";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";
import { saveFile } from "@/lib/files";
import { formatMoment, formatSize, plural } from "@/lib/format";
import { Button } from "@/ui/Button";
import { Outcome, Unread } from "@/ui/feedback";
import { Row, RowIcon, Rows, Section } from "@/ui/rows";
import { Sentence } from "@/ui/Sentence";

type Piece = Schemas["ExportPiece"];

const REASONS: Record<string, string> = { "by-hand": "By hand", "put-aside": "Put aside" };

export function Data() {
  return (
    <>
      <Export />
      <Backups />
    </>
  );
}

async function download(onPiece: (piece: Piece) => void): Promise<Piece> {
  let parts: Blob[] = [];
  let piece: Piece | undefined;
  do {
    const body = { after: piece?.next };
    piece = (await answer(api.POST("/api/data/export", { body }))) as Piece;
    if (piece.starts_over) parts = [];
    // A browser may keep a Blob on disk, so a large export does not fill the page's memory.
    parts.push(new Blob([Uint8Array.from(atob(piece.data), (mark) => mark.charCodeAt(0))]));
    onPiece(piece);
  } while (piece.next);
  saveFile(`towline-${new Date().toLocaleDateString("sv")}.jsonl.gz`, parts);
  return piece;
}

function Export() {
  const [records, setRecords] = useState(0);
  const save = useMutation({
    mutationFn: () => download(({ counts }) => setRecords(counts.records)),
    onMutate: () => setRecords(0),
  });
  return (
    <Section
      title="Export"
      about="All of the team's data in one file, with everyone's notes and no credentials. `towline import FILE` brings it into an empty Towline, on a laptop or on AWS."
      actions={
        <Button
          variant="primary"
          icon={Download}
          busy={save.isPending}
          onClick={() => save.mutate()}
        >
          Download
        </Button>
      }
    >
      <div role="status" className="text-muted empty:hidden">
        {save.isPending && `Exporting… ${plural(records, "record")} so far.`}
        {save.data && <Exported piece={save.data} />}
      </div>
      <Outcome of={save} />
    </Section>
  );
}

function Exported({ piece: { counts, left_out } }: { piece: Piece }) {
  return (
    <div className="rounded-xl border bg-raised px-4 py-3 shadow-card wrap-anywhere">
      Exported {plural(counts.projects, "project")}, {plural(counts.tickets, "ticket")} and{" "}
      {plural(counts.documents, "document")}.
      {left_out.length > 0 && (
        <>
          {" "}
          After an import, connect again:
          <ul className="mt-1 list-disc pl-5">
            {left_out.map((note) => (
              <li key={note}>
                <Sentence text={note} />
              </li>
            ))}
          </ul>
        </>
      )}
    </div>
  );
}

function Backups() {
  const read = useQuery({
    queryKey: ["backups"],
    queryFn: () => answer(api.GET("/api/data/backups")),
    refetchOnMount: "always",
  });
  if (!read.data) return <Unread what="the backups" read={read} />;
  const { items } = read.data;
  if (!items) {
    const about =
      "AWS can restore the table to any second of the last 35 days. `towline backup rescue` makes an export of a restored table.";
    return <Section title="Backups" about={about} />;
  }
  return (
    <Section
      title="Backups"
      about="Made each hour in which something changed, on the same disk. To go back to one, run `towline backup restore NAME`."
    >
      <Rows empty="No backup has been made yet.">
        {items.map(({ name, made_at, reason, size }) => (
          <Row
            key={name}
            mark={<RowIcon icon={DatabaseBackup} />}
            title={name}
            badge={reason && (REASONS[reason] ?? "Before an upgrade")}
            detail={`Made ${formatMoment(made_at)} · ${formatSize(size)}`}
          />
        ))}
      </Rows>
    </Section>
  );
}
