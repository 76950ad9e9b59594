import { EditorView } from "@codemirror/view";
import { useMutation } from "@tanstack/react-query";
import { ImagePlus, MessageSquarePlus, X } from "lucide-react";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { answer, api, withKey } from "@/api/client";
import { base64Of, chooseFiles } from "@/lib/files";
import { useStore } from "@/lib/store";
import { Button, IconButton } from "@/ui/Button";
import { Unread } from "@/ui/feedback";
import { Segments } from "@/ui/Segments";
import { showFailure } from "@/ui/toasts";
import { useFitsTwoPanes } from "@/ui/useMedia";
import { isFreshFromAnAgent, lastAuthorOf } from "../lighting";
import type { BodyProps } from "../props";
import { Editor } from "./Editor";
import { type Editing, editingOf } from "./editing";
import { Preview } from "./Preview";
import { selectedIn } from "./source";
import type { Span } from "./spans";
import { Unsaved } from "./Unsaved";
import { useMarks } from "./useMarks";

const MAX_IMAGE_BYTES = 4_000_000;
const MAX_QUOTE_CHARACTERS = 2000;

type Mode = "read" | "edit" | "both";
const MODES = { read: "Read", edit: "Edit" };

function scrollAlike(leader: HTMLElement, follower: HTMLElement): void {
  const room = (one: HTMLElement) => Math.max(one.scrollHeight - one.clientHeight, 1);
  follower.scrollTop = (leader.scrollTop / room(leader)) * room(follower);
}

export function DocBody(props: BodyProps) {
  const { key, revision } = props.document;
  const editing = editingOf(key);
  const { text, error } = useStore(editing.state);
  useEffect(() => editing.heardOf(revision), [editing, revision]);
  if (text === null) return <Unread what={key} read={{ error, refetch: editing.save }} />;
  return <Opened {...props} editing={editing} text={text} />;
}

function Opened(props: BodyProps & { editing: Editing; text: string }) {
  const { document, editing, text, chosen } = props;
  const { isSaved, error, lit } = useStore(editing.state);
  const marks = useMarks(props, text, lit);
  const fitsBoth = useFitsTwoPanes();
  const [wanted, setMode] = useState<Mode>(text && isSaved ? "read" : "edit");
  const mayEdit = document.actions.includes("edit");
  const mode = !mayEdit ? "read" : wanted === "both" && !fitsBoth ? "edit" : wanted;
  const [selected, select] = useState<Span | null>(null);
  const [preview, view] = [useRef<HTMLElement>(null), useRef<EditorView>(null)];

  const lightTheLast = useEffectEvent(() => {
    if (isFreshFromAnAgent(document)) editing.lightSince(document.revision - 1).catch(showFailure);
  });
  useEffect(() => lightTheLast(), []);

  useEffect(() => {
    const look = () => {
      if (preview.current && !view.current?.hasFocus) select(selectedIn(preview.current));
    };
    window.document.addEventListener("selectionchange", look);
    return () => window.document.removeEventListener("selectionchange", look);
  }, [preview, view]);

  function reveal(mark: Span | undefined): void {
    if (!mark) return;
    view.current?.dispatch({ effects: EditorView.scrollIntoView(mark.from, { yMargin: 80 }) });
    const parts = [...(preview.current?.querySelectorAll<HTMLElement>("[data-base]") ?? [])];
    const part = parts.findLast((one) => Number(one.dataset.base) <= mark.from);
    const runs = [...(part?.querySelectorAll<HTMLElement>("[data-to]") ?? [])];
    const within = mark.from - Number(part?.dataset.base);
    const run = runs.find((one) => Number(one.dataset.to) > within) ?? runs.at(-1);
    run?.scrollIntoView({ block: "nearest" });
  }
  const lastChange = marks.findLast(({ thread }) => !thread);
  const revealThread = useEffectEvent((thread: number) =>
    reveal(marks.find((one) => one.thread === thread)),
  );
  useEffect(() => {
    if (chosen) revealThread(chosen);
  }, [chosen]);
  // It follows an agent only for someone who is watching, not reading or writing elsewhere in it.
  const follow = useEffectEvent(() => {
    if (mode === "read" && document.updated_via && !preview.current?.matches(":hover"))
      reveal(lastChange);
  });
  useEffect(() => {
    if (lit) follow();
  }, [lit]);

  const addImages = useMutation({
    async mutationFn(files: File[]) {
      for (const file of files) {
        if (file.size > MAX_IMAGE_BYTES) throw new Error(`${file.name} is larger than 4 MB.`);
        const body = { name: file.name.slice(-200), data: await base64Of(file) };
        const { address } = await answer(
          api.POST("/api/documents/{key}/images", { ...withKey(document.key), body }),
        );
        const name = file.name.replace(/\.\w+$/, "").replace(/[\\[\]<*_`]/g, "\\$&");
        const image = `\n![${name}](${address})\n`;
        if (view.current) view.current.dispatch(view.current.state.replaceSelection(image));
        else editing.type(`${editing.state.get().text}\n${image}`);
      }
    },
    onError: showFailure,
  });
  const comment = () => {
    const quote = selected ? text.slice(selected.from, selected.to) : "";
    const cut = [...quote].slice(0, MAX_QUOTE_CHARACTERS).join("");
    const near = [...text.slice(0, selected?.from ?? 0)].length;
    void editing.save();
    props.onComment(cut.trim() ? { quote: cut, near } : null);
  };

  return (
    <>
      <div className="flex h-10 shrink-0 items-center gap-2 border-b pr-2 pl-3.5 max-md:h-12">
        {mayEdit && (
          <Segments
            label="View"
            options={(fitsBoth ? { ...MODES, both: "Both" } : MODES) as Record<Mode, string>}
            value={mode}
            onChange={(next) => {
              select(null);
              setMode(next);
            }}
          />
        )}
        {mayEdit && (mode !== "read" || !isSaved) && (
          <span role="status" className="shrink-0 text-faint text-xs">
            {isSaved ? "Saved" : error ? "Not saved" : "Saving…"}
          </span>
        )}
        <span className="flex-1" />
        {lit && (
          <span className="flex min-w-0 items-center rounded-md bg-green-wash text-green text-xs">
            <button type="button" className="truncate pl-2" onClick={() => reveal(lastChange)}>
              {lit.revision === document.revision ? lastAuthorOf(document) : "Changed meanwhile"}
            </button>
            <IconButton small label="Stop showing the change" icon={X} onClick={editing.putOut} />
          </span>
        )}
        {mode !== "read" && document.actions.includes("images") && (
          <IconButton
            small
            label="Add an image"
            icon={ImagePlus}
            busy={addImages.isPending}
            onClick={() =>
              chooseFiles({ multiple: true, accept: "image/*" }).then(addImages.mutate)
            }
          />
        )}
        {selected && document.actions.includes("comment") && (
          <Button
            small
            variant="primary"
            icon={MessageSquarePlus}
            // Or the selection would be gone before the click.
            onMouseDown={(event) => event.preventDefault()}
            onClick={comment}
          >
            Comment on this
          </Button>
        )}
      </div>
      {error && !isSaved && <Unsaved {...{ document, editing, error }} />}
      {/* biome-ignore lint/a11y: each thread's own card leads here by keyboard */}
      <div
        className="flex min-h-0 flex-1 divide-x"
        onScrollCapture={({ target }) => {
          if (preview.current && target === view.current?.scrollDOM)
            scrollAlike(view.current.scrollDOM, preview.current);
        }}
        onClick={({ target }) => {
          const thread = (target as Element).closest<HTMLElement>("[data-thread]")?.dataset.thread;
          if (thread && getSelection()?.isCollapsed) props.onChoose(Number(thread));
        }}
      >
        {mode !== "read" && (
          <Editor
            {...{ editing, text, marks }}
            viewRef={view}
            onSelect={select}
            onFiles={addImages.mutate}
          />
        )}
        {mode !== "edit" && (
          <article
            ref={preview}
            aria-label={document.title}
            // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by keyboard
            tabIndex={0}
            className="min-w-0 flex-1 scroll-py-20 overflow-y-auto px-4.5 pt-6 pb-24 -outline-offset-2"
          >
            <div className="mx-auto max-w-184">
              {text.trim() ? (
                <Preview documentKey={document.key} text={text} marks={marks} />
              ) : (
                <p className="text-faint">Nothing is written yet.</p>
              )}
            </div>
          </article>
        )}
      </div>
    </>
  );
}
