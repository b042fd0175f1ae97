import type { Task } from "../../task.js";
import { type FetchSubject, withConnection } from "./http.js";
import { withRetries } from "./retry.js";

/** At least the first `length` bytes of a file on the hub, unless it is shorter. */
export function fetchStart(
  { remotePath, ...subject }: FetchSubject & { remotePath: string },
  length: number,
  task: Task,
): Promise<Buffer> {
  return withConnection(subject, task.signal, (connection) => {
    async function attempt(): Promise<Buffer> {
      const response = await connection.get(remotePath, { range: `bytes=0-${length - 1}` });
      let start = Buffer.alloc(0);
      // A server may ignore Range and send everything.
      for await (const chunk of connection.chunks(response)) {
        start = Buffer.concat([start, chunk]);
        if (start.length >= length) break;
      }
      return start;
    }
    return withRetries(subject.subject, attempt, task);
  });
}
