import {
  Activity,
  Compass,
  FileCog,
  FileText,
  Layers,
  LayoutGrid,
  type LucideIcon,
  StickyNote,
  Workflow,
} from "lucide-react";
import { type ComponentType, createElement, type ReactNode } from "react";
import { codeQuery, queryClient } from "@/api/queries";
import { LazyPage } from "@/ui/LazyPage";

interface Screen {
  path: string;
  page: { element: ReactNode; prefetch: () => Promise<void> };
  /** Its row in the sidebar. */
  link?: [name: string, icon: LucideIcon];
  /** Its shortcut, and the words after "Go to". */
  go?: [keys: string, where: string];
  /** Leaves its row out of a viewer's sidebar. */
  notForViewers?: true;
}

export const documentPagesQuery = codeQuery(
  "document pages",
  () => import("@/features/documents/screens"),
);
export const workflowPagesQuery = codeQuery(
  "workflow pages",
  () => import("@/pages/workflows/pages"),
);

type Code<Name extends string> = Record<NoInfer<Name>, ComponentType>;

/** The component of that name, from code that several pages share. */
function pageIn<Name extends string, All extends Code<Name>>(
  name: Name,
  query: ReturnType<typeof codeQuery<All>>,
) {
  return {
    element: <LazyPage query={query}>{(code) => createElement<object>(code[name])}</LazyPage>,
    prefetch: () => queryClient.prefetchQuery(query),
  };
}

function page<Name extends string>(name: Name, load: () => Promise<Code<Name>>) {
  return pageIn(name, codeQuery(name, load));
}

/** The screens with a fixed address. Routes, the sidebar and shortcuts are all made from these. */
export const SCREENS: Screen[] = [
  {
    path: "/pm",
    page: page("PmPage", () => import("@/pages/PmPage")),
    link: ["PM", Compass],
    go: ["g p", "your PM"],
    notForViewers: true,
  },
  {
    path: "/notes",
    page: page("NotesPage", () => import("@/pages/NotesPage")),
    link: ["Notes", StickyNote],
    go: ["g n", "your notes"],
    notForViewers: true,
  },
  {
    path: "/overview",
    page: page("OverviewPage", () => import("@/pages/OverviewPage")),
    link: ["Overview", Layers],
    go: ["g o", "the overview"],
  },
  {
    path: "/agents",
    page: page("AgentsPage", () => import("@/pages/AgentsPage")),
    link: ["Agents", LayoutGrid],
    go: ["g a", "the agents"],
  },
  {
    path: "/worktrees",
    page: page("WorktreesPage", () => import("@/pages/WorktreesPage")),
    go: ["g w", "the worktrees"],
  },
  {
    path: "/documents",
    page: pageIn("DocumentsPage", documentPagesQuery),
    link: ["Documents", FileText],
    go: ["g t", "the documents"],
  },
  {
    path: "/workflows",
    page: pageIn("WorkflowsPage", workflowPagesQuery),
    link: ["Workflows", Workflow],
    go: ["g f", "the workflows"],
  },
  {
    path: "/definitions",
    page: page("DefinitionsPage", () => import("@/pages/DefinitionsPage")),
    link: ["Definitions", FileCog],
    go: ["g d", "the definitions"],
  },
  {
    path: "/activity",
    page: pageIn("ActivityPage", workflowPagesQuery),
    link: ["Activity", Activity],
    go: ["g e", "the activity"],
  },
];
