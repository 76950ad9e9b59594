import { QueryObserver } from "@tanstack/react-query";
import { expect, test, vi } from "vitest";
import { queryClient, reread, rereadingOnce } from "./queries";

test("rereads that are asked for during a read become one more read, after it", async () => {
  const answers: ((value: number) => void)[] = [];
  const queryFn = () => new Promise<number>((resolve) => answers.push(resolve));
  const observer = new QueryObserver(queryClient, { queryKey: ["thing", 1], queryFn });
  observer.subscribe(() => {});

  reread(["thing"]);
  reread(["thing"]);
  expect(answers).toHaveLength(1);
  answers[0]?.(1);
  await vi.waitFor(() => expect(answers).toHaveLength(2));
  answers[1]?.(2);
  await vi.waitFor(() => expect(observer.getCurrentResult().data).toBe(2));
  expect(answers).toHaveLength(2);
});

test("the rereads of one frame of updates are one read", async () => {
  const queryFn = vi.fn(async () => "new");
  const options = { queryKey: ["other", 1], queryFn, initialData: "old" };
  const observer = new QueryObserver(queryClient, options);
  observer.subscribe(() => {});

  rereadingOnce(() => {
    reread(["other"]);
    reread(["other", 1]);
  });
  await vi.waitFor(() => expect(observer.getCurrentResult().data).toBe("new"));
  expect(queryFn).toHaveBeenCalledTimes(1);
});
