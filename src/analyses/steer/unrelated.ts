/** Model-written questions on no probe's subject. They also fix the unit of strength. */
export const UNRELATED_PROMPTS = [
  "Is a dolphin a mammal?",
  "Does the moon make its own light?",
  "What is the capital of Portugal?",
  "Is nine a prime number?",
  "How many legs does a spider have?",
  "Can glass be recycled?",
  "Which planet is closest to the sun?",
  "Do penguins live in the desert?",
];
