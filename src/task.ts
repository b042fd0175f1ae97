/** How far one stage of long work has come. */
export interface Progress {
  /** What is happening, in words for the user: "Downloading gpt2". */
  stage: string;
  done: number;
  total: number;
  unit: "bytes" | "steps";
}

/** Options that every long-running call takes. */
export interface Task {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}
