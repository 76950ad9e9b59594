import { useQuery } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import type { BodyProps } from "../props";
import type { Lit } from "./editing";
import { carry, type Mark, unitCounter } from "./spans";
import { textQuery } from "./text";

/** The threads' anchors and the latest changes, in the text as it is on this page. */
export function useMarks(props: BodyProps, text: string, lit: Lit | null): Mark[] {
  const { document, threads, chosen } = props;
  const isAnchored = !!threads?.threads.some(({ place }) => place);
  const read = useQuery({
    ...textQuery(document.key, threads?.revision ?? 1),
    enabled: isAnchored,
  });
  const source = isAnchored ? read.data : "";
  // The last ones stay while the text that the new ones are in is on its way.
  const [known, setKnown] = useState({ threads, source });
  if (source !== undefined && (threads !== known.threads || source !== known.source))
    setKnown({ threads, source });
  const anchors = useMemo(() => {
    const units = unitCounter(known.source ?? "");
    return (known.threads?.threads ?? [])
      .flatMap(({ thread, place }) =>
        place ? { thread, from: units(place.start), to: units(place.end) } : [],
      )
      .filter(({ from, to }) => from < to);
  }, [known]);
  return useMemo(
    () => [
      ...(lit ? carry(lit.spans, lit.text, text) : []),
      ...carry(anchors, known.source ?? "", text).map((one) => ({
        ...one,
        isChosen: one.thread === chosen,
      })),
    ],
    [anchors, known, lit, text, chosen],
  );
}
