import { useQuery } from "@tanstack/react-query";
import { hasCode } from "@/api/client";
import { Button } from "@/ui/Button";
import { confirmFirst } from "@/ui/confirm";
import { Dialog, showDialog } from "@/ui/Dialog";
import { Difference } from "@/ui/Difference";
import { Unread } from "@/ui/feedback";
import { Notice } from "../Notice";
import type { Document } from "../queries";
import type { Editing } from "./editing";
import { textQuery } from "./text";

interface Props {
  document: Document;
  editing: Editing;
}

const KEPT = "Your text is kept in this browser.";

/** Why the text is not saved, and the ways on. */
export function Unsaved({ error, ...props }: Props & { error: Error }) {
  const { editing } = props;
  const discard = () =>
    confirmFirst({
      title: "Discard your edit?",
      description: "What you have written since the last save is lost.",
      verb: "Discard",
      run: editing.discard,
    });
  if (!hasCode(error, "conflict")) {
    return (
      <Notice isFailure text={`Not saved. ${error.message} ${KEPT}`}>
        <Button small variant="ghost" onClick={discard}>
          Discard my edit
        </Button>
        <Button small onClick={() => editing.save()}>
          Try again
        </Button>
      </Notice>
    );
  }
  return (
    <Notice isFailure text={`${error.message} ${KEPT}`}>
      <Button small variant="ghost" onClick={() => showDialog(<Comparison {...props} />)}>
        Compare
      </Button>
      <Button small onClick={() => editing.save("theirs")}>
        Take theirs
      </Button>
      <Button small onClick={() => editing.save("mine")}>
        Keep mine
      </Button>
      <Button small variant="primary" onClick={() => editing.save("both")}>
        Keep both
      </Button>
    </Notice>
  );
}

function Comparison({ document, editing }: Props) {
  const theirs = useQuery(textQuery(document.key, document.revision));
  return (
    <Dialog
      wide
      title="The saved text (−) and yours (+)"
      description="Your choice decides only the lines that both have changed. All other edits are kept."
    >
      {theirs.data === undefined ? (
        <Unread what="the saved text" read={theirs} />
      ) : (
        <Difference before={theirs.data} after={editing.state.get().text ?? ""} />
      )}
    </Dialog>
  );
}
