import { ChartColumn, FileDown, MessageSquarePlus, X } from "lucide-react";
import { useEffect, useEffectEvent, useMemo } from "react";
import { answer, api } from "@/api/client";
import { saveFile } from "@/lib/files";
import { useStore } from "@/lib/store";
import { Button, IconButton } from "@/ui/Button";
import { showDialog } from "@/ui/Dialog";
import { Unread } from "@/ui/feedback";
import { showFailure } from "@/ui/toasts";
import { isFreshFromAnAgent, lastAuthorOf } from "../lighting";
import { Notice } from "../Notice";
import type { BodyProps } from "../props";
import { holds, nameOf, parseArea } from "./areas";
import { ChartDialog, Charts } from "./Charts";
import type { Copy } from "./copy";
import { type Editing, editingOf } from "./editing";
import { Grid } from "./Grid";

const [LIT, COMMENTED] = ["#b4ecc8", "#fde7b0"];

export function SheetBody(props: BodyProps) {
  const { document } = props;
  const { key, revision } = document;
  const editing = editingOf(key);
  const { copy, error, isSaved } = useStore(editing.state);
  const isFresh = isFreshFromAnAgent(document);
  useEffect(() => editing.heardOf(revision, isFresh), [editing, revision, isFresh]);
  return (
    <>
      <Setbacks editing={editing} onShowVersion={props.onShowVersion} />
      {copy ? (
        <Opened {...props} editing={editing} copy={copy} />
      ) : (
        isSaved && <Unread what={key} read={{ error, refetch: editing.save }} />
      )}
    </>
  );
}

function Opened(props: BodyProps & { editing: Editing; copy: Copy }) {
  const { document, editing, copy, threads, chosen } = props;
  const { isSaved, error, lit, redraws } = useStore(editing.state);
  const { area, tabName, shown } = useStore(copy.selection);
  const canEdit = document.actions.includes("edit");
  const anchored = useMemo(
    () =>
      (threads?.threads ?? []).flatMap(({ thread, place }) =>
        place ? [{ thread, area: parseArea(place.start, place.cells), colour: COMMENTED }] : [],
      ),
    [threads],
  );
  const marks = useMemo(
    () => [...(lit?.areas ?? []).map((one) => ({ area: one, colour: LIT })), ...anchored],
    [lit, anchored],
  );
  const here = anchored.find((one) => holds(one.area, area.tab, area.top, area.left));
  const lastChange = lit?.areas.at(-1);

  const revealThread = useEffectEvent((thread: number) => {
    const found = anchored.find((one) => one.thread === thread);
    if (found && found !== here) editing.goTo(found.area);
  });
  useEffect(() => {
    if (chosen) revealThread(chosen);
  }, [chosen]);

  const downloadCsv = () =>
    answer(
      api.GET("/api/sheets/{key}/csv", {
        params: { path: { key: document.key }, query: { tab: tabName } },
      }),
    ).then(
      ({ name, data }) => saveFile(name, [Uint8Array.from(atob(data), (b) => b.charCodeAt(0))]),
      showFailure,
    );
  const chart = () => {
    const cells = area.top === area.bottom ? "A:B" : nameOf(area);
    showDialog(<ChartDialog documentKey={document.key} tab={tabName} cells={cells} />);
  };

  return (
    <>
      <div className="flex h-10 shrink-0 items-center gap-1 border-b pr-2 pl-3.5 max-md:h-12">
        {canEdit && (
          <span role="status" className="shrink-0 text-faint text-xs">
            {isSaved ? "Saved" : error ? "Not saved" : "Saving…"}
          </span>
        )}
        {/* The grid is a canvas, of which a screen reader gets nothing. */}
        <output aria-label="Selected cell" className="sr-only">
          {nameOf(area)}: {shown}
        </output>
        <span className="flex-1" />
        {lit && lastChange && (
          <span className="flex min-w-0 items-center rounded-md bg-green-wash text-green text-xs">
            <button
              type="button"
              className="truncate pl-2"
              onClick={() => editing.goTo(lastChange)}
            >
              {nameOf(lastChange)}:{" "}
              {lit.revision === document.revision && document.updated_via
                ? lastAuthorOf(document)
                : "Changed meanwhile"}
            </button>
            <IconButton small label="Stop showing the change" icon={X} onClick={editing.putOut} />
          </span>
        )}
        {here && (
          <Button small onClick={() => props.onChoose(here.thread)}>
            Show its comments
          </Button>
        )}
        {document.actions.includes("comment") && (
          <IconButton
            small
            label="Comment on these cells"
            icon={MessageSquarePlus}
            onClick={() => props.onComment({ cells: `${tabName}!${nameOf(area)}` })}
          />
        )}
        {canEdit && <IconButton small label="Add a chart" icon={ChartColumn} onClick={chart} />}
        <IconButton small label="Download this tab as CSV" icon={FileDown} onClick={downloadCsv} />
      </div>
      <div className="flex min-h-0 flex-1 flex-col @4xl:flex-row">
        <Grid {...{ editing, copy, redraws, marks, lastChange, canEdit }} />
        <Charts document={document} />
      </div>
    </>
  );
}

function Setbacks({
  editing,
  onShowVersion,
}: Pick<BodyProps, "onShowVersion"> & { editing: Editing }) {
  const { error, isSaved, displaced } = useStore(editing.state);
  const kept = displaced && `in version ${displaced.version}.`;
  return (
    <>
      {error && !isSaved && (
        <Notice
          isFailure
          text={`Your changes are not saved, and stay in this browser. ${error.message}`}
        >
          <Button small onClick={editing.save}>
            Try again
          </Button>
          <Button small onClick={editing.discard}>
            Discard them
          </Button>
        </Notice>
      )}
      {displaced && (
        <Notice
          text={
            displaced.cells
              ? `Someone changed ${displaced.cells} at the same time as you. ${displaced.whose === "mine" ? "Theirs stands, and yours" : "Yours stands, and theirs"} is ${kept}`
              : `Your last changes did not fit with ones made at the same time. They are ${kept}`
          }
        >
          <Button small onClick={() => onShowVersion(displaced.version)}>
            Show that version
          </Button>
          <Button small onClick={editing.dismiss}>
            Dismiss
          </Button>
        </Notice>
      )}
    </>
  );
}
