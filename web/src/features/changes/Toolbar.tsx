import {
  ArrowDownToLine,
  ChevronsDownUp,
  ChevronsUpDown,
  Columns2,
  Ellipsis,
  GitPullRequestArrow,
  ListTree,
  Maximize2,
  Minimize2,
  RefreshCw,
  Rows2,
} from "lucide-react";
import type { ReactNode } from "react";
import type { Attempt } from "@/api/types";
import { update } from "@/features/review/operations";
import { useActions } from "@/features/review/useReview";
import { formatCount, plural } from "@/lib/format";
import { IconButton } from "@/ui/Button";
import { LinesChanged } from "@/ui/LinesChanged";
import { Menu, MenuGroup, MenuItem } from "@/ui/Menu";
import { isViewed } from "./blocks";
import { useDesk } from "./desk";
import type { Diff } from "./questions";
import type { Pane } from "./usePane";

interface Props {
  attempt: Attempt;
  diff: Diff | undefined;
  rangeMenu: ReactNode;
  pane: Pane;
  onRefresh: () => void;
  children: ReactNode;
}

export function Toolbar(props: Props) {
  const { attempt, diff, rangeMenu, pane, onRefresh } = props;
  const { listed, files, split, viewed } = useDesk();
  const mayUpdate = useActions(attempt).includes("update");
  const done = listed.filter((file) => isViewed(file, viewed)).length;
  const setOpen = (open: boolean) => () => files.change(listed, () => ({ open }));
  return (
    <div className="flex h-10 shrink-0 items-center gap-1 border-b px-2">
      <h2 className="sr-only">Changes</h2>
      {listed.length > 0 && (
        <IconButton
          small
          label="File tree"
          icon={ListTree}
          aria-expanded={!!pane.tree}
          onClick={pane.toggleTree}
        />
      )}
      {rangeMenu}
      <span className="flex min-w-0 flex-1 basis-0 flex-wrap content-start items-center gap-x-2.5 self-stretch overflow-hidden whitespace-nowrap text-faint text-xs *:flex *:h-10 *:items-center">
        <span className="-mr-2.5" />
        {diff && listed.length > 0 && (
          <>
            <span>
              {done > 0
                ? `${formatCount(done)} of ${formatCount(diff.stat.files)} viewed`
                : plural(diff.stat.files, "file")}
            </span>
            <LinesChanged {...diff.stat} />
          </>
        )}
      </span>
      {pane.toggleSplit && listed.length > 0 && (
        <IconButton
          small
          label={split ? "Show in one column" : "Show side by side"}
          icon={split ? Rows2 : Columns2}
          onClick={pane.toggleSplit}
        />
      )}
      {(listed.length > 0 || pane.isFull) && (
        <IconButton
          small
          label={pane.isFull ? "Back to the ticket" : "Fill the window"}
          icon={pane.isFull ? Minimize2 : Maximize2}
          onClick={pane.toggleFull}
        />
      )}
      <Menu trigger={<IconButton small label="More on the changes" icon={Ellipsis} />}>
        <MenuGroup>
          <MenuItem icon={<ChevronsDownUp />} onSelect={setOpen(false)}>
            Fold all files
          </MenuItem>
          <MenuItem icon={<ChevronsUpDown />} onSelect={setOpen(true)}>
            Unfold all files
          </MenuItem>
          <MenuItem icon={<RefreshCw />} onSelect={onRefresh}>
            Read the changes again
          </MenuItem>
        </MenuGroup>
        {mayUpdate && (
          <MenuGroup>
            <MenuItem icon={<ArrowDownToLine />} onSelect={() => update(attempt, "merge")}>
              Merge {attempt.base} in
            </MenuItem>
            <MenuItem icon={<GitPullRequestArrow />} onSelect={() => update(attempt, "rebase")}>
              Rebase onto {attempt.base}
            </MenuItem>
          </MenuGroup>
        )}
      </Menu>
      {props.children}
    </div>
  );
}
