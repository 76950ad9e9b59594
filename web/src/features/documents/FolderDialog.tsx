import { queryOptions } from "@tanstack/react-query";
import { useState } from "react";
import { answer, api, hasCode } from "@/api/client";
import { runJob } from "@/api/jobs";
import { reread } from "@/api/queries";
import type { Project, Schemas } from "@/api/types";
import { useJob } from "@/api/useJob";
import { useRunners } from "@/features/runners/useRunners";
import { useMe } from "@/features/team/useTeam";
import { Button } from "@/ui/Button";
import { Dialog, dialogCloser } from "@/ui/Dialog";
import { Outcome } from "@/ui/feedback";
import { CodeField, Select } from "@/ui/fields";

const ROUTE = "/api/document-folders/{project}";

export const keepingQuery = (project: string) =>
  queryOptions({
    queryKey: ["documents", "folder", project],
    queryFn: () => answer(api.GET(ROUTE, { params: { path: { project } } })),
  });

interface Props {
  project: Project;
  folder: Schemas["FolderView"] | null;
}

export function FolderDialog({ project, folder }: Props) {
  const { user } = useMe();
  const own = (useRunners() ?? []).filter(({ owner, removed }) => owner === user.id && !removed);
  const usual = own.find(({ id }) => id === folder?.runner || id in project.checkouts) ?? own[0];
  const [runner, setRunner] = useState(usual?.id ?? "");
  const checkout = project.checkouts[runner];
  const [path, setPath] = useState(folder?.path ?? (checkout ? `${checkout}/docs` : ""));
  const params = { path: { project: project.key } };
  const change = useJob(async (wanted: "choose" | "create" | "leave", onWaiting) => {
    const close = dialogCloser();
    const body = { path, runner: runner || null, create: wanted === "create" };
    if (wanted === "leave") await answer(api.DELETE(ROUTE, { params }));
    else await runJob(api.POST(ROUTE, { params, body }), onWaiting);
    reread(["documents"]);
    close();
  });
  const isMissing = hasCode(change.error, "no_folder");
  return (
    <Dialog
      title="Keep documents in a folder"
      description="The documents in it appear here, for the whole team, and new ones become files in it. An edit on either side shows on the other."
      onSubmit={() => change.mutate(isMissing ? "create" : "choose")}
      actions={
        <>
          {folder && (
            <Button disabled={change.isPending} onClick={() => change.mutate("leave")}>
              Stop using the folder
            </Button>
          )}
          <Button type="submit" variant="primary" busy={change.isPending} disabled={!path.trim()}>
            {isMissing ? "Create the folder" : "Use this folder"}
          </Button>
        </>
      }
    >
      {own.length > 1 && (
        <Select
          label="Machine"
          value={runner}
          options={Object.fromEntries(own.map(({ id, name }) => [id, name]))}
          onChange={(id) => {
            setRunner(id);
            if (change.isError) change.reset();
          }}
        />
      )}
      <CodeField
        label="Folder"
        hint="The project's members and agents can then change the documents in it. Towline commits nothing."
        value={path}
        onChange={(event) => {
          setPath(event.target.value);
          if (change.isError) change.reset();
        }}
      />
      <Outcome of={change} />
    </Dialog>
  );
}
