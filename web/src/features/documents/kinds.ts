import { FileText, type LucideIcon, Sheet } from "lucide-react";
import type { ComponentType } from "react";
import { codeQuery } from "@/api/queries";
import type { BodyProps, VersionProps } from "./props";
import type { Document } from "./queries";

interface KindCode {
  Body: ComponentType<BodyProps>;
  Version: ComponentType<VersionProps>;
}

interface Kind {
  name: string;
  icon: LucideIcon;
  /** Of the files that can be brought in as one. */
  suffixes: string[];
  code: ReturnType<typeof codeQuery<KindCode>>;
}

export const KINDS: Record<Document["type"], Kind> = {
  doc: {
    name: "doc",
    icon: FileText,
    suffixes: [".md", ".markdown", ".txt"],
    code: codeQuery<KindCode>("doc", () => import("./doc/parts")),
  },
  sheet: {
    name: "sheet",
    icon: Sheet,
    suffixes: [".xlsx", ".csv", ".tsv"],
    code: codeQuery<KindCode>("sheet", () => import("./sheet/parts")),
  },
};

export const KIND_NAMES = Object.keys(KINDS) as Document["type"][];
