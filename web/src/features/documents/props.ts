import type { Anchor, Document, Threads } from "./queries";

export interface BodyProps {
  /** It is read again at each change, so a higher `revision` is the sign to catch up. */
  document: Document;
  threads: Threads | undefined;
  /** The thread whose anchor should be in sight. */
  chosen: number | null;
  onChoose: (thread: number) => void;
  /** Begins a comment on a part of it, or on the whole. */
  onComment: (anchor: Anchor | null) => void;
  onShowVersion: (revision: number) => void;
}

export interface VersionProps {
  documentKey: string;
  revision: number;
  /** The version before it. */
  previous: number | undefined;
}
