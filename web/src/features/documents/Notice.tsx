import clsx from "clsx";
import type { ReactNode } from "react";

interface Props {
  text: string;
  isFailure?: boolean;
  /** Its buttons. */
  children?: ReactNode;
}

export function Notice({ text, isFailure, children }: Props) {
  return (
    <div
      role={isFailure ? "alert" : "status"}
      className={clsx(
        "flex shrink-0 flex-wrap items-center gap-x-2 gap-y-1.5 border-b px-4.5 py-2",
        isFailure ? "bg-red-wash" : "bg-amber-wash",
      )}
    >
      <p className={clsx("flex-1 basis-64 wrap-anywhere", isFailure ? "text-red" : "text-amber")}>
        {text}
      </p>
      {children}
    </div>
  );
}
