import { navigate } from "wouter/use-browser-location";
import { answer, api, withKey } from "@/api/client";
import { useMayAct } from "@/features/team/useTeam";
import { Button } from "@/ui/Button";
import { confirmFirst } from "@/ui/confirm";
import { showDialog } from "@/ui/Dialog";
import { showFailure } from "@/ui/toasts";
import { History } from "./History";
import { Notice } from "./Notice";
import { changeDocument, type Document, rereadDocument } from "./queries";

/** What a person should know of a document, whatever its kind. */
export function Notices({ document }: { document: Document }) {
  const { key, standing, displaced, revision } = document;
  const mayAct = useMayAct();
  const offer = (label: string, change: Parameters<typeof changeDocument>[1]) =>
    mayAct && (
      <Button small onClick={() => changeDocument(key, change).catch(showFailure)}>
        {label}
      </Button>
    );
  const erase = () =>
    confirmFirst({
      title: `Erase ${document.title} for good?`,
      description: "Its text, versions and comments go, and nothing brings them back.",
      verb: "Erase",
      async run() {
        await answer(api.DELETE("/api/documents/{key}", withKey(key)));
        navigate(`/documents?project=${document.project}`);
        rereadDocument(key);
      },
    });
  return (
    <>
      {document.deleted && (
        <Notice text="This document is deleted.">
          {mayAct && (
            <div className="flex gap-2">
              {offer("Bring it back", { deleted: false })}
              <Button small onClick={erase}>
                Erase for good
              </Button>
            </div>
          )}
        </Notice>
      )}
      {standing.problem && <Notice isFailure text={standing.problem} />}
      {standing.waiting_for && (
        <Notice text={`Saved here, but not yet in its file. ${standing.waiting_for}`} />
      )}
      {displaced && (
        <Notice
          isFailure
          text={`Its file was changed at the same time, and was left as it is. The edit made here is kept as version ${displaced}.`}
        >
          <Button
            small
            onClick={() => showDialog(<History document={document} first={displaced} />)}
          >
            Show that version
          </Button>
          {offer("Dismiss", { dismiss: true })}
        </Notice>
      )}
      {document.from_outside && (
        <Notice text="It holds text from outside the team, so only locked-down agents can read it.">
          {offer("I have read it: admit it", { admit: revision })}
        </Notice>
      )}
    </>
  );
}
