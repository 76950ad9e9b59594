import type { Document } from "./queries";

/** An agent's change is still lit for someone who opens the doc within this time. */
const FRESH_SECONDS = 300;

/** As "The workflow Triage" is written after other words. A name keeps its capitals. */
const inMidSentence = (who: string) =>
  who.replace(/^(The|An?) (?=[a-z])/, (article) => article.toLowerCase());

export const lastAuthorOf = ({ updated_via, author }: Document) =>
  author || updated_via
    ? `Changed by ${updated_via ? inMidSentence(updated_via) : author}`
    : "Changed in its file";

export const isFreshFromAnAgent = ({ updated_via, updated_at, revision }: Document) =>
  Boolean(updated_via) && revision > 1 && Date.now() / 1000 - updated_at < FRESH_SECONDS;
