import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";

/** A container's share of the CPU, from cgroups 2 or 1. Node 20 does not count it. */
function containerCores(): number {
  const read = (file: string): string => {
    try {
      return readFileSync(`/sys/fs/cgroup/${file}`, "latin1");
    } catch {
      return "";
    }
  };
  const limit =
    read("cpu.max") || `${read("cpu/cpu.cfs_quota_us")} ${read("cpu/cpu.cfs_period_us")}`;
  const [quota, period] = limit.trim().split(/\s+/).map(Number);
  return quota > 0 && period > 0 ? Math.ceil(quota / period) : Number.POSITIVE_INFINITY;
}

/** More threads than cores would only take turns, so the count is capped at the cores. */
export function threadCount(wanted = 16): number {
  return Math.min(wanted, availableParallelism(), containerCores(), 256);
}
