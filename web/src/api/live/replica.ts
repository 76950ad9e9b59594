import { replaceEqualDeep } from "@tanstack/react-query";
import { useSyncExternalStore } from "react";
import { createStore, type Readable } from "@/lib/store";

interface Slot<T> {
  version: number;
  /** Null once deleted. The slot stays, so that a late read cannot bring the record back. */
  value: T | null;
  heardAt: number;
}

/** The page's copy of one kind of record, fed by reads and live updates in any order. */
export class Replica<T extends { version: number }> implements Readable<T[]> {
  private readonly slots = new Map<string, Slot<T>>();
  private readonly changes = createStore(null);
  private snapshot: T[] | null = null;
  private now = 0;
  private announcing = false;

  constructor(private readonly idOf: (value: T) => string) {}

  subscribe = this.changes.subscribe;

  get = (): T[] => {
    this.snapshot ??= [...this.slots.values()].flatMap((slot) => slot.value ?? []);
    return this.snapshot;
  };

  find(id: string): T | undefined {
    return this.slots.get(id)?.value ?? undefined;
  }

  put(value: T): void {
    this.offer(this.idOf(value), value.version, value);
  }

  delete(id: string, version: number): void {
    this.offer(id, version, null);
  }

  /**
   * Call this before a read, and what it returns with the read's records. A record that the read
   * covers and lacks is dropped, unless it was heard of after the read began.
   */
  beginRead(): (records: T[], covers?: (value: T) => boolean) => void {
    const begunAt = this.now;
    return (records, covers = () => true) => {
      for (const record of records) this.put(record);
      const found = new Set(records.map(this.idOf));
      for (const [id, { value, version, heardAt }] of this.slots) {
        if (value && heardAt <= begunAt && !found.has(id) && covers(value))
          this.delete(id, version);
      }
    };
  }

  /**
   * The highest version wins. On a tie the deletion does, or else the later one: what the user may
   * do with a record changes with their role and their runners, while its version stays.
   */
  private offer(id: string, version: number, value: T | null): void {
    const held = this.slots.get(id);
    if (held && held.version > version) return;
    if (held?.version === version) {
      if (!held.value || replaceEqualDeep(held.value, value) === held.value) return;
    }
    this.slots.set(id, { version, value, heardAt: ++this.now });
    this.snapshot = null;
    if (this.announcing) return;
    // Listeners hear once of a whole batch, since each of them then asks for a snapshot.
    this.announcing = true;
    queueMicrotask(() => {
      this.announcing = false;
      this.changes.set(null);
    });
  }
}

/** One record. A change to another does not draw the component again. */
export function useRecord<T extends { version: number }>(
  replica: Replica<T>,
  id: string | null | undefined,
): T | undefined {
  return useSyncExternalStore(replica.subscribe, () => (id ? replica.find(id) : undefined));
}
