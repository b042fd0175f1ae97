import { EnvironmentError } from "../errors.js";
import { loadAddon } from "./load.js";

/**
 * Large buffers that are freed together, at once. None may reach a caller of the library. Each can
 * set off a full garbage collection, so a few large ones are better than many.
 */
export class Arena {
  private readonly addon = loadAddon();
  private buffers: ArrayBuffer[] = [];

  bytes(length: number): Uint8Array {
    return new Uint8Array(this.buffer(length));
  }

  floats(length: number): Float32Array {
    return new Float32Array(this.buffer(4 * length));
  }

  release(): void {
    for (const buffer of this.buffers) this.addon.release(buffer);
    this.buffers = [];
  }

  buffer(bytes: number): ArrayBuffer {
    try {
      const buffer = new ArrayBuffer(bytes);
      this.addon.prepare(buffer);
      this.buffers.push(buffer);
      return buffer;
    } catch (cause) {
      const advice = "Close other programs, or set a lower --max-memory.";
      throw new EnvironmentError(`Out of memory. ${advice}`, { cause });
    }
  }
}
