import { printable, shorten } from "../../report/printable.js";
import type { Progress } from "../../task.js";
import { formatBytes, formatDuration } from "../../wording/units.js";

/** Milliseconds. Work that is over sooner shows nothing. */
const QUIET_START = 500;
const BETWEEN_FRAMES = 100;
const BETWEEN_LINES = 5000;
const BAR_WIDTH = 20;

interface Screen {
  isTTY?: boolean;
  columns?: number;
  write(text: string): unknown;
}

/** A bar that redraws itself on a terminal, and an occasional plain line anywhere else. */
export function showProgress(screen: Screen, now = () => performance.now()) {
  let first: (Progress & { time: number }) | undefined;
  let due: number | undefined;
  let drawn = 0;

  function draw(line: string): void {
    screen.write(`\r${line.padEnd(drawn)}\r`);
    drawn = line.length;
  }

  return {
    update(progress: Progress): void {
      const { stage, done, total, unit } = progress;
      const time = now();
      due ??= time + QUIET_START;
      if (first?.stage !== stage || first.total !== total || done < first.done) {
        first = { ...progress, time };
      }
      if (time < due || (done >= total && !screen.isTTY)) return;
      due = time + (screen.isTTY ? BETWEEN_FRAMES : BETWEEN_LINES);

      // The pace counts from the first report, since a resumed download does not start at zero.
      const secondsLeft = ((time - first.time) * (total - done)) / (done - first.done) / 1000;
      const share = total > 0 ? Math.min(1, done / total) : 0;
      const percent = `${Math.floor(100 * share)}%`;
      const amount = unit === "bytes" ? `${percent} of ${formatBytes(total)}` : percent;
      const isKnown = Number.isFinite(secondsLeft) && secondsLeft > 0;
      const status = isKnown ? `${amount}, ${formatDuration(secondsLeft)} left` : amount;
      if (!screen.isTTY) {
        screen.write(`${printable(stage)}: ${status}\n`);
        return;
      }
      const bar = "#".repeat(Math.round(BAR_WIDTH * share)).padEnd(BAR_WIDTH, "-");
      draw(shorten(`[${bar}] ${status}  ${printable(stage)}`, (screen.columns || 80) - 1));
    },
    /** Removes the bar, so that other text can be written. */
    clear(): void {
      if (drawn > 0) draw("");
    },
  };
}
